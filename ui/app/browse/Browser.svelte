<!-- One visit of a tab: its toolbar, its table and its pane. -->
<script lang="ts">
  import { onMount } from 'svelte';
  import Divider from 'tauri-plugin-kubetend-api/parts/shared/Divider.svelte';
  import { shell } from '../state/shell.svelte.js';
  import { stored } from '../state/stored.svelte.js';
  import { getTab } from '../state/tab.svelte.js';
  import { Table } from 'tauri-plugin-kubetend-api/parts/table/table.svelte.js';
  import Grid from 'tauri-plugin-kubetend-api/parts/table/Grid.svelte';
  import Banners from 'tauri-plugin-kubetend-api/parts/shared/Banners.svelte';
  import { idOf, keyOf } from 'tauri-plugin-kubetend-api/parts/table/listing.svelte.js';
  import { focus, mayTakeFocus } from '../shell/focus.js';
  import { layoutStore, showsUsage } from '../state/layouts.js';
  import { Visit } from '../state/visit.svelte.js';
  import { getWorkspace } from '../state/workspace.svelte.js';
  import Empty from './Empty.svelte';
  import Header from './Header.svelte';
  import { headingMenu } from './headings.js';

  const [tab, workspace] = [getTab(), getWorkspace()];
  const { visit } = tab;
  const table = new Table(visit, layoutStore(visit.place.resource));
  let grid: Grid;
  // A node's cells do not tell of its pressure, and the columns of usage bring that.
  const usage = $derived(showsUsage(visit.place) || (visit.place.resource === 'nodes' && visit.problemsOnly));
  const sources = $derived(table.frame?.sources ?? []);
  const paneWidth = $derived(stored.sizes.value.pane);
  const isMaximised = $derived(shell.maximised === 'pane');

  onMount(() => {
    tab.table = table;
    if (mayTakeFocus()) grid.focus();
    return () => tab.release(table);
  });

  $effect(() => {
    if (isMaximised && !visit.opened) shell.maximised = undefined;
  });

  function onkey(event: KeyboardEvent) {
    if (event.key !== 'Tab' || event.shiftKey || event.ctrlKey || !visit.opened) return;
    event.preventDefault();
    focus('pane');
  }
</script>

<Header {table} />
<Banners {sources} kind={tab.title} onforget={(context) => tab.toggleContext(context)} />

<div class="body">
  <div class={['rows', { covered: isMaximised }]} inert={isMaximised}>
    <Grid
      bind:this={grid}
      {table}
      label={tab.title}
      {usage}
      {onkey}
      onopen={() => (visit.opened = visit.cursor)}
      onaside={(row) => workspace.open(Visit.of(visit.arrangement, idOf(row)))}
      onmenu={(event) => shell.openMenu('Row', 'rows', event)}
      onheadingmenu={headingMenu(visit)}
    />
    {#if table.failure}
      <div class="empty">
        <h2>This view has stopped</h2>
        <p>{table.failure}</p>
        <button onclick={() => table.open()}>Resume</button>
      </div>
    {:else if table.frame && !table.frame.total}
      <div class="empty"><Empty {sources} /></div>
    {/if}
  </div>
  {#if visit.opened}
    {const id = $derived(visit.opened)}
    <div class={['pane', { maximised: isMaximised }]} data-region="pane" style:--width={paneWidth && `${paneWidth}px`}>
      {#if !isMaximised}
        <Divider
          label="Width of the pane"
          edge="left"
          least={300}
          onresize={(pane) => stored.sizes.update(() => ({ pane }))}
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
  .rows {
    position: relative;
    display: flex;
    flex: 1;
    flex-direction: column;
    min-width: 0;
    isolation: isolate;
  }
  .empty {
    position: absolute;
    inset: 0;
    z-index: 3;
    overflow: hidden;
    background: var(--bg);
  }
  .pane {
    position: relative;
    display: flex;
    flex: none;
    width: min(var(--width, clamp(320px, 36%, 800px)), 100% - 160px);
    border-left: 1px solid var(--line);
    background: var(--bg);
  }
  .maximised {
    position: absolute;
    inset: 0;
    width: auto;
    border: 0;
  }
</style>
