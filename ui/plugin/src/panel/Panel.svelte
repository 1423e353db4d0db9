<script lang="ts">
  import { untrack } from 'svelte';
  import type { KubetendPanel } from '../elements/panel.js';
  import { live } from '../shared/live.svelte.js';
  import Tabs from '../shared/Tabs.svelte';
  import PluginUnavailable from '../shared/PluginUnavailable.svelte';
  import Backups from './Backups.svelte';
  import Contexts from './Contexts.svelte';
  import { PanelState, setPanel } from './panel-state.svelte.js';
  import Sources from './Sources.svelte';
  import Timeline from './Timeline.svelte';
  import Watchers from './Watchers.svelte';

  let { section, host }: { section: string | null; host: KubetendPanel } = $props();
  setPanel(new PanelState(untrack(() => host)));
  void live.start();

  const PAGES = [
    { name: 'Contexts', section: 'contexts', command: 'list_contexts', Page: Contexts },
    { name: 'Sources', section: 'contexts', command: 'list_contexts', Page: Sources },
    { name: 'Backups', section: 'contexts', command: 'list_edits', Page: Backups },
    { name: 'Watchers', section: 'watchers', command: 'list_watchers', Page: Watchers },
    { name: 'Timeline', section: 'watchers', command: 'history', Page: Timeline },
  ];
  const pages = $derived(
    PAGES.filter((page) => (!section || page.section === section) && live.isPermitted(page.command)),
  );
  let chosenPage = $state('');
  const page = $derived(pages.find(({ name }) => name.toLowerCase() === chosenPage) ?? pages[0]);

  export function showPage(name: string | null) {
    chosenPage = name?.toLowerCase() ?? '';
  }
</script>

<div class="panel">
  {#if live.failure}
    <PluginUnavailable />
  {:else if page}
    <Tabs label="Sections" tabs={pages.map(({ name }) => name)} bind:current={() => page.name, showPage} />
    <div class="page" role="tabpanel" aria-label={page.name}><page.Page /></div>
  {/if}
</div>
