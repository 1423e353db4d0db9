<script lang="ts">
  import { flushSync, untrack } from 'svelte';
  import type { Frame, Row, RowId } from '$plugin/api/index.js';
  import { now } from '$plugin/shared/clock.js';
  import ContextName from '$plugin/shared/ContextName.svelte';
  import Icon from '$plugin/shared/Icon.svelte';
  import VirtualList from '$plugin/shared/VirtualList.svelte';
  import type { Table } from '../state/table.svelte.js';
  import { shownColumns, template, textOf, type Shown } from './columns.js';

  const ROW = 28;
  let { table, label }: { table: Table; label: string } = $props();
  const visit = untrack(() => table.visit);
  let list: VirtualList;
  let [offset, limit] = $state([visit.offset, 40]);
  /** Where the keys have moved to, until a frame brings that row. */
  let awaited: number | undefined;
  let arrived = false;

  const frame = $derived(table.frame);
  // Through text, so that the cells are not made anew for each frame.
  const layout = $derived(JSON.stringify(frame ? shownColumns(frame, visit) : []));
  const columns = $derived(JSON.parse(layout) as Shown[]);
  const widths = new Map<string, number>();
  const tracks = $derived(template(columns, frame?.rows ?? [], widths));
  const rowAt = (index: number) => frame?.rows[index - frame.start];
  const isSelected = ({ context, namespace, name }: RowId) =>
    name === visit.selected?.name && namespace === visit.selected.namespace && context === visit.selected.context;
  const selectedIndex = $derived.by(() => {
    const near = frame?.rows.findIndex(isSelected) ?? -1;
    return frame && near >= 0 ? frame.start + near : (frame?.selectedIndex ?? undefined);
  });

  const arrangement = $derived({
    filter: visit.filter,
    selector: visit.selector,
    problemsOnly: visit.problemsOnly,
    sort: visit.sort,
  });
  $effect.pre(() => {
    void arrangement;
    if (arrived) untrack(() => list.scrollTo((offset = 0)));
  });
  $effect.pre(() => table.query({ ...arrangement, wide: visit.wide, selected: visit.selected, offset, limit }));

  $effect(() => {
    table.onframe = onframe;
    untrack(() => frame && list.scrollTo(visit.offset * ROW));
    // Leave the focus with someone who is working down the sidebar.
    if (!document.activeElement?.closest('nav')) list.focus();
  });

  function onframe(frame: Frame) {
    if (!arrived && frame.total) {
      arrived = true;
      const first = visit.offset;
      flushSync();
      list.scrollTo(first * ROW);
      if (!first && frame.selectedIndex) list.reveal(frame.selectedIndex);
    } else if (frame.shift) {
      flushSync();
      list.scrollByRows(frame.shift);
    }
    if (awaited !== undefined) select(awaited);
  }

  function onrange(first: number, visible: number) {
    limit = visible;
    if (arrived) visit.offset = offset = first;
  }

  function select(index: number) {
    const row = rowAt(index);
    awaited = row ? undefined : index;
    if (row) visit.selected = { context: row.context, namespace: row.namespace, name: row.name };
  }

  function open(index: number) {
    select(index);
    visit.opened = visit.selected;
  }

  function onkeydown(event: KeyboardEvent) {
    const target = list.move(event, awaited ?? selectedIndex);
    if (target !== undefined) select(target);
    else if (event.key === 'Enter' && event.target === event.currentTarget && frame?.total)
      open(selectedIndex ?? offset);
  }

  /** Ascending, descending, then the natural order again. */
  function sortBy({ id }: Shown) {
    const again = visit.sort?.column === id;
    visit.sort = again && visit.sort?.descending ? null : { column: id, descending: again };
  }

  const toneOf = (row: Row, column: Shown) => (column.toned && !row.stale ? row.tone : '');
</script>

<div class="grid" style:--tracks={tracks}>
  <VirtualList
    bind:this={list}
    count={frame?.total ?? 0}
    rowHeight={ROW}
    role="grid"
    aria-label={label}
    aria-busy={table.busy}
    aria-rowcount={(frame?.total ?? 0) + 1}
    aria-activedescendant={selectedIndex === undefined ? undefined : `row-${selectedIndex}`}
    tabindex={0}
    data-focus="table"
    {onrange}
    {onkeydown}
  >
    {#snippet header()}
      <div class="row head" role="row" aria-rowindex="1">
        {#each columns as column, at (at)}
          {const sort = $derived(visit.sort?.column === column.id ? visit.sort : undefined)}
          <div role="columnheader" aria-sort={sort && (sort.descending ? 'descending' : 'ascending')}>
            <button onclick={() => sortBy(column)}>
              {column.title}{#if sort}<Icon name={sort.descending ? 'down' : 'up'} />{/if}
            </button>
          </div>
        {/each}
      </div>
    {/snippet}
    {#snippet row(index)}
      {const row = $derived(rowAt(index))}
      <!-- svelte-ignore a11y_click_events_have_key_events, a11y_interactive_supports_focus (the grid takes the keys) -->
      <div
        id="row-{index}"
        class={['row', { stale: row?.stale }]}
        role="row"
        aria-rowindex={index + 2}
        aria-selected={!!row && isSelected(row)}
        onclick={() => open(index)}
      >
        {#if row}
          {#each columns as column, at (at)}
            {#if column.id === '@context'}
              <div role="gridcell" class="bar"><ContextName id={row.context} /></div>
            {:else}
              {const text = $derived(textOf(row, column, now))}
              <div role="gridcell" class="clip {toneOf(row, column)}" title={text.length > 18 ? text : undefined}>
                {text}
              </div>
            {/if}
          {/each}
        {/if}
      </div>
    {/snippet}
  </VirtualList>
</div>

<style>
  .grid {
    display: contents;
  }
  .row {
    display: grid;
    grid-template-columns: var(--tracks);
    padding: 0 var(--s2);
    line-height: var(--row);
    cursor: default;
  }
  .row > div {
    min-width: 0;
    padding: 0 var(--s2);
  }
  .grid :global(.virtual > *) {
    min-width: min-content;
  }
  .grid :global(.virtual:focus-visible) {
    outline: none;
  }
  .row:not(.head):hover {
    background: var(--hover);
  }
  .row.row[aria-selected='true'] {
    background: var(--chosen);
  }
  .grid:focus-within [aria-selected='true'] {
    box-shadow: inset 3px 0 var(--accent);
  }
  .grid:focus-within .head {
    box-shadow: 0 1px var(--accent);
  }
  .stale {
    color: var(--muted);
    font-style: italic;
  }
  .head {
    position: sticky;
    top: 0;
    z-index: 1;
    height: var(--row);
    background: var(--bg);
    box-shadow: 0 1px var(--line);
  }
  .head button,
  .head button:hover:enabled {
    display: flex;
    justify-content: flex-start;
    width: 100%;
    padding: 0;
    overflow: hidden;
    border: 0;
    background: none;
    color: var(--muted);
    font-size: 0.92em;
    font-weight: 500;
  }
  .head [aria-sort] button {
    color: var(--text);
  }
</style>
