<!-- The upper part of the sidebar: the context picker, the groups and the ticked contexts. -->
<script lang="ts">
  import 'tauri-plugin-kubetend-api/context-picker';
  import {
    MAX_ROWS_WITHOUT_SEARCH,
    ROW_HEIGHT,
    type ElementEvents,
    type KubetendContextPicker,
  } from 'tauri-plugin-kubetend-api/context-picker';
  import { Divider, live } from 'tauri-plugin-kubetend-api/svelte';
  import { lockItem } from '../change/locks.js';
  import { shell } from '../state/shell.svelte.js';
  import { preferences } from '../state/preferences.svelte.js';
  import { getWorkspace } from '../state/workspace.svelte.js';
  import GroupChips from './GroupChips.svelte';
  import TickedContexts from './TickedContexts.svelte';

  const workspace = getWorkspace();
  const tab = $derived(workspace.tab);
  let picker: KubetendContextPicker;
  /** The contexts that match the picker's search, or undefined without a search. */
  let matches = $state.raw<string[]>();
  let listHeight = $state(Infinity);
  const hasManyContexts = $derived(live.contexts.length > MAX_ROWS_WITHOUT_SEARCH);
  const height = $derived(preferences.sizes.value.contexts);

  /** The tab owns the selection, so this prevents the picker from changing its own. */
  function choose(event: CustomEvent<ElementEvents['kubetend-choose']>) {
    const { context, toggles, input } = event.detail;
    event.preventDefault();
    if (toggles) tab.toggleContext(context);
    else workspace.tabFor(input).chooseContext(context);
  }

  function openMenu(event: MouseEvent, id: string) {
    const items = [
      { label: 'Open', run: () => tab.chooseContext(id) },
      { label: 'Open in a new tab', run: () => workspace.open().chooseContext(id) },
      { label: 'Ticked', checked: tab.place.contexts.includes(id), run: () => tab.toggleContext(id) },
    ];
    const manageItem = { label: 'Manage contexts', run: () => shell.showManager('contexts') };
    shell.openMenu(live.labelOf(id), [items, [lockItem(id)], [manageItem]], event);
  }
</script>

<section
  style:--rows="{Math.min(Math.max(live.contexts.length, 1), MAX_ROWS_WITHOUT_SEARCH) * ROW_HEIGHT}px"
  style:--height={height && `${height}px`}
>
  <div class="bar">
    <h3 class="grow">Contexts</h3>
    <button
      class="link"
      aria-expanded={!!shell.managerPage}
      onclick={() => shell.showManager(shell.managerPage ? undefined : 'contexts')}
    >
      Manage
    </button>
  </div>
  <kubetend-context-picker
    bind:this={picker}
    multiple
    contexts={tab.place.contexts}
    data-focus="sidebar"
    onkubetend-choose={choose}
    onkubetend-change={() => (picker.contexts = tab.place.contexts)}
    onkubetend-search={({ detail }) => (matches = detail ?? undefined)}
    onkubetend-menu={({ detail: { input, context } }) => context && openMenu(input, context)}
  >
    <div slot="above-list"><GroupChips {matches} {hasManyContexts} /></div>
    <div class="over" slot="over-list" bind:clientHeight={listHeight}>
      <Divider
        label="Height of the contexts"
        edge="bottom"
        least={ROW_HEIGHT}
        onresize={(contexts) => preferences.sizes.update(() => ({ contexts }))}
      />
    </div>
  </kubetend-context-picker>
  {#if tab.place.contexts.length && (matches || live.contexts.length * ROW_HEIGHT > listHeight + 1)}<TickedContexts
    />{/if}
</section>

<style>
  section {
    flex: none;
    border-bottom: 1px solid var(--line);
  }
  section > .bar {
    padding: var(--s2) var(--s4) var(--s1);
  }
  kubetend-context-picker {
    height: auto;
    padding: 0;
    overflow: visible;
    background: none;
  }
  .over {
    position: absolute;
    inset: 0;
    pointer-events: none;
  }
  .over > :global(*) {
    pointer-events: auto;
  }
  kubetend-context-picker::part(list) {
    height: min(var(--height, min(var(--rows), max(24vh, 104px)) + var(--s1)), 100vh - 330px);
  }
</style>
