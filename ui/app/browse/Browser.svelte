<!-- Shows one visit of a tab: the toolbar, the table and the detail pane. -->
<script lang="ts">
  import { untrack } from 'svelte';
  import { Divider, StatusBanners } from 'tauri-plugin-kubetend-api/svelte';
  import { keyOf, type KubetendTable } from 'tauri-plugin-kubetend-api/table';
  import { shell } from '../state/shell.svelte.js';
  import { preferences } from '../state/preferences.svelte.js';
  import { getTab } from '../state/tab.svelte.js';
  import 'tauri-plugin-kubetend-api/table';
  import { focus, mayTakeFocus } from '../shell/focus.js';
  import { changeLayout, layoutOf, showsUsage } from '../state/layouts.js';
  import { Visit } from '../state/visit.svelte.js';
  import { getWorkspace } from '../state/workspace.svelte.js';
  import EmptyTable from './EmptyTable.svelte';
  import TableToolbar from './TableToolbar.svelte';
  import { openHeadingMenu } from './heading-menu.js';

  const tab = getTab();
  const workspace = getWorkspace();
  const { visit } = tab;
  const { resource } = visit.place;
  let table = $state.raw<KubetendTable>();
  // A node's own cells do not show its pressure conditions. The usage columns do, so "Problems" needs them.
  const usage = $derived(showsUsage(visit.place) || (resource === 'nodes' && visit.problemsOnly));
  const sources = $derived(table?.frame?.sources ?? []);
  const paneWidth = $derived(preferences.sizes.value.pane);
  const isMaximised = $derived(shell.maximised === 'pane');

  function registerTable(element: KubetendTable) {
    tab.table = element;
    untrack(() => mayTakeFocus(tab.visit) && element.focus());
    return () => tab.releaseTable(element);
  }

  $effect(() => {
    if (isMaximised && !visit.opened) shell.maximised = undefined;
  });

  /** Moves the focus from the table into the open pane on Tab. */
  function onkeydown(event: KeyboardEvent) {
    if (event.key !== 'Tab' || event.shiftKey || event.ctrlKey || event.target !== table || !visit.opened) return;
    event.preventDefault();
    focus('pane');
  }
</script>

<TableToolbar {table} />
<StatusBanners
  {sources}
  kind={tab.title}
  onresume={(context) => table?.resume(context)}
  onforget={(context) => tab.toggleContext(context)}
/>

<div class="body">
  <!-- svelte-ignore a11y_no_static_element_interactions (the key comes from its grid) -->
  <kubetend-table
    bind:this={table}
    class={{ covered: isMaximised }}
    inert={isMaximised}
    data-focus="table"
    listing={visit}
    layout={layoutOf(resource)}
    label={tab.title}
    usage={usage ? '' : undefined}
    verdicts
    compact={preferences.appearance.value.density === 'compact' ? '' : undefined}
    bare
    {onkeydown}
    onkubetend-open={({ detail }) => (visit.opened = detail)}
    onkubetend-aside={({ detail }) => workspace.open(Visit.from(visit.arrangement, detail))}
    onkubetend-layout={({ detail }) => changeLayout(resource, () => detail)}
    onkubetend-menu={({ detail: { input, heading } }) =>
      heading ? openHeadingMenu(visit, heading, input) : shell.openMenu('Row', 'rows', input)}
    {@attach registerTable}
  >
    {#if table?.frame?.total === 0}<div class="empty" slot="empty"><EmptyTable {sources} /></div>{/if}
  </kubetend-table>
  {#if visit.opened}
    {const id = $derived(visit.opened)}
    <div
      class={['pane', { maximised: isMaximised }]}
      data-region="pane"
      style:width={paneWidth && !isMaximised ? `${paneWidth}px` : undefined}
    >
      {#if !isMaximised}
        <Divider
          label="Width of the pane"
          edge="left"
          least={300}
          onresize={(pane) => preferences.sizes.update(() => ({ pane }))}
        />
      {/if}
      {#await import('../detail/Detail.svelte') then { default: Detail }}
        {#key keyOf(id)}<Detail {id} />{/key}
      {/await}
    </div>
  {/if}
</div>

<style>
  .body {
    position: relative;
    display: flex;
    flex: 1;
    min-height: 0;
  }
  kubetend-table {
    flex: 1;
    min-width: 0;
    height: auto;
  }
  .empty {
    padding: 0;
  }
  .pane {
    position: relative;
    display: flex;
    flex: none;
    width: clamp(440px, 48%, 860px);
    max-width: calc(100% - 160px);
    border-left: 1px solid var(--line);
    background: var(--bg);
  }
  .maximised {
    position: absolute;
    inset: 0;
    width: auto;
    max-width: none;
    border: 0;
  }
</style>
