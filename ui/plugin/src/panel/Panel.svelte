<script lang="ts">
  import { untrack } from 'svelte';
  import type { KubetendPanel } from '../elements/panel.js';
  import { live } from '../shared/live.svelte.js';
  import Tabs from '../shared/Tabs.svelte';
  import Unusable from '../shared/Unusable.svelte';
  import Backups from './Backups.svelte';
  import Contexts from './Contexts.svelte';
  import { PanelState, setPanel } from './shared.svelte.js';
  import Sources from './Sources.svelte';
  import Timeline from './Timeline.svelte';
  import Watchers from './Watchers.svelte';

  let { section, host }: { section: string | null; host: KubetendPanel } = $props();
  setPanel(new PanelState(untrack(() => host)));
  void live.start();

  const PAGES = [
    { name: 'Contexts', half: 'contexts', needs: 'list_contexts', Page: Contexts },
    { name: 'Sources', half: 'contexts', needs: 'list_contexts', Page: Sources },
    { name: 'Backups', half: 'contexts', needs: 'list_edits', Page: Backups },
    { name: 'Watchers', half: 'watchers', needs: 'list_watchers', Page: Watchers },
    { name: 'Timeline', half: 'watchers', needs: 'history', Page: Timeline },
  ];
  const pages = $derived(PAGES.filter((page) => (!section || page.half === section) && live.may(page.needs)));
  let chosen = $state('');
  const page = $derived(pages.find(({ name }) => name.toLowerCase() === chosen) ?? pages[0]);

  export function turnTo(name: string | null) {
    chosen = name?.toLowerCase() ?? '';
  }
</script>

<div class="panel">
  {#if live.failure}
    <Unusable />
  {:else if page}
    <Tabs label="Sections" tabs={pages.map(({ name }) => name)} bind:current={() => page.name, turnTo} />
    <div class="page" role="tabpanel" aria-label={page.name}><page.Page /></div>
  {/if}
</div>
