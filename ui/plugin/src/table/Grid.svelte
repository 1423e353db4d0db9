<script lang="ts" module>
  /** A new table mostly has the size of the last. Assuming so spares the page a second layout, and a second query. */
  let last = { width: 0, height: innerHeight, limit: 40 };
</script>

<script lang="ts">
  import { flushSync, untrack } from 'svelte';
  import type { Frame, Row, RowId } from '../api/index.js';
  import { now } from '../shared/clock.js';
  import ContextName from '../shared/ContextName.svelte';
  import { count } from '../shared/format.js';
  import Icon from '../shared/Icon.svelte';
  import { live } from '../shared/live.svelte.js';
  import { widthOf } from '../shared/measure.js';
  import VirtualList from '../shared/VirtualList.svelte';
  import type { Table } from './table.svelte.js';
  import { drawCells, type Cell } from './cells.js';
  import { textOf, type Column } from './columns.js';
  import { beyond, fit } from './fit.js';
  import Headings, { type HeadingMenu } from './Headings.svelte';

  interface Props {
    table: Table;
    label: string;
    /** Whether it has the columns of CPU and memory. */
    usage: boolean;
    /** A row was clicked, or Enter was pressed on it. */
    onopen: (row: RowId) => void;
    /** A click with the middle button. */
    onaside: (row: RowId) => void;
    onmenu: (event: MouseEvent, row: RowId) => void;
    onheadingmenu: HeadingMenu;
  }

  /** In pixels, as the styles have them. */
  const [ROW, INDENT, PADDING, SCROLLBAR, SWATCH, ARROW] = [28, 8, 16, 10, 10, 14] as const;
  const LIKE_VI: Record<string, string> = { j: 'ArrowDown', k: 'ArrowUp' };
  let { table, label, usage, onopen, onaside, onmenu, onheadingmenu }: Props = $props();
  const { listing, selection } = untrack(() => table);
  let list: VirtualList;
  let [offset, limit] = $state([listing.offset, last.limit]);
  let [width, height, left] = $state([last.width, last.height, 0]);
  let arrived = false;

  const frame = $derived(table.frame);
  const cursor = $derived(selection.index);

  // Columns fit the longest text seen so far, and never narrow, so that nothing jumps.
  const longest = new Map<string, number>();
  function naturalWidth(column: Column): number {
    const extra = column.id === '@context' ? SWATCH : 0;
    const widths = (frame?.rows ?? []).map((row) => widthOf(textOf(row, column)) + extra);
    const most = Math.max(longest.get(column.id) ?? widthOf('00d00h'), widthOf(column.title) + ARROW, ...widths);
    longest.set(column.id, most);
    return most + PADDING;
  }
  const room = $derived(width - INDENT - SCROLLBAR);
  const sized = $derived.by(() => {
    const shown = table.columns.filter(({ shown }) => shown);
    const columns = shown.map((column) => ({ ...column, natural: naturalWidth(column) }));
    return JSON.stringify(width ? fit(columns, room) : []);
  });
  const columns = $derived(JSON.parse(sized) as (Column & { width: number; natural: number })[]);
  // Set on each row. In a custom property, a change would restyle every cell.
  const tracks = $derived(columns.map(({ width }) => `${width}px`).join(' '));
  const scrolls = $derived(beyond(columns, room).length > 0);
  const unseen = $derived(beyond(columns, room + left + SCROLLBAR));

  const labels = $derived(JSON.stringify(table.layout.value.labels));
  const arrangement = $derived({
    filter: listing.filter,
    selector: listing.selector,
    problemsOnly: listing.problemsOnly,
    sort: listing.order,
  });
  $effect.pre(() => {
    void arrangement;
    if (arrived) untrack(() => list.scrollTo((offset = 0)));
  });
  $effect.pre(() => {
    // A context's label may have changed, and rows are filtered and sorted by it.
    void live.list;
    const query = { ...arrangement, labels: JSON.parse(labels) as string[], selected: listing.cursor, offset, limit };
    table.query({ ...query, wide: true, usage });
  });

  $effect(() => {
    table.onframe = onframe;
    untrack(() => frame && list.scrollTo(listing.offset * ROW));
  });

  $effect(() => void (last = { width, height, limit }));

  function onframe(frame: Frame) {
    if (!arrived && frame.total) {
      arrived = true;
      const first = listing.offset;
      flushSync();
      list.scrollTo(first * ROW);
      if (!first && frame.selectedIndex) list.reveal(frame.selectedIndex);
    } else if (frame.shift) {
      flushSync();
      list.scrollByRows(frame.shift);
    }
  }

  function onrange(first: number, visible: number) {
    limit = visible;
    if (arrived) listing.offset = offset = first;
  }

  function onkeydown(event: KeyboardEvent) {
    if (event.target !== event.currentTarget) return;
    if (event.ctrlKey || event.metaKey) return;
    if (event.key === 'Enter' && selection.row) onopen(selection.row);
    const target = list.move(event, selection.index, LIKE_VI[event.key]);
    if (target !== undefined && event.shiftKey) selection.extendTo(target);
    else if (target !== undefined) selection.moveTo(target);
  }

  function onclick(event: MouseEvent, row: Row, index: number) {
    if (event.shiftKey) return selection.extendTo(index);
    if (event.ctrlKey || event.metaKey) {
      // The row of the cursor looks selected, so it stays so.
      if (!listing.marked.size && listing.cursor && cursor !== undefined && cursor !== index)
        selection.toggle(listing.cursor);
      return selection.toggle(row);
    }
    selection.clear();
    selection.moveTo(index);
    onopen(row);
  }

  function oncontextmenu(event: MouseEvent, row: Row, index: number) {
    if (!selection.has(row)) selection.clear();
    selection.moveTo(index);
    list.focus();
    onmenu(event, row);
  }

  // While the status is out of sight, the name shows trouble in its place.
  const isStatusUnseen = $derived.by(() => {
    const status = columns.find(({ toned }) => toned);
    // What is scrolled to the left goes under the name.
    const covered = left && left + (columns.find(({ isName }) => isName)?.width ?? 0) + PADDING;
    return !!status && (unseen.includes(status) || !beyond(columns, covered).includes(status));
  });
  const contextAt = $derived(columns.findIndex(({ id }) => id === '@context'));
  const texts = $derived(columns.filter((_, at) => at !== contextAt));

  function cellsOf(row: Row): Cell[] {
    const isTroubled = isStatusUnseen && (row.tone === 'bad' || row.tone === 'warning');
    return texts.map((column) => {
      const [text, { toned, isName, natural, width }] = [textOf(row, column, now), column];
      const tone = !row.stale && (toned || (isName && isTroubled)) ? row.tone : '';
      const isCut = natural > width && widthOf(text) > width - PADDING;
      return { text, className: `clip ${tone} ${isName ? 'name' : ''}`, room: isCut ? width - PADDING : undefined };
    });
  }
</script>

<div class={['grid', { scrolls, scrolled: left > 0 }]} bind:offsetWidth={width}>
  <VirtualList
    bind:this={list}
    bind:height
    count={frame?.total ?? 0}
    rowHeight={ROW}
    role="grid"
    aria-label={label}
    aria-busy={table.busy}
    aria-multiselectable="true"
    aria-rowcount={(frame?.total ?? 0) + 1}
    aria-activedescendant={cursor === undefined ? undefined : `row-${cursor}`}
    tabindex={0}
    onscroll={(event) => (left = event.currentTarget.scrollLeft)}
    {onrange}
    {onkeydown}
  >
    {#snippet header()}<Headings {table} {columns} {tracks} onmenu={onheadingmenu} />{/snippet}
    {#snippet row(index)}
      {const row = $derived(table.rowAt(index))}
      <!-- svelte-ignore a11y_click_events_have_key_events, a11y_interactive_supports_focus (the grid takes the keys) -->
      <div
        id="row-{index}"
        class={['row', { stale: row?.stale, cursor: index === cursor }]}
        style:grid-template-columns={tracks}
        role="row"
        aria-rowindex={index + 2}
        aria-selected={!!row && selection.has(row)}
        onclick={(event) => row && onclick(event, row, index)}
        onauxclick={(event) => row && event.button === 1 && onaside(row)}
        oncontextmenu={(event) => row && oncontextmenu(event, row, index)}
        {@attach (element) => drawCells(element, row ? cellsOf(row) : [], contextAt)}
      >
        {#if row && contextAt >= 0}<div role="gridcell" class="bar"><ContextName id={row.context} /></div>{/if}
      </div>
    {/snippet}
  </VirtualList>
  {#if unseen.length && frame?.total}
    <button
      class="unseen small"
      tabindex="-1"
      aria-label="{count(unseen.length, 'more column')} to the right"
      title={unseen.map(({ title }) => title).join(', ')}
      onclick={() => list.scrollAcross(room / 3)}
    >
      {unseen.length} more<Icon name="forward" />
    </button>
  {/if}
</div>

<style>
  .grid {
    position: relative;
    display: flex;
    flex: 1;
    flex-direction: column;
    min-height: 0;
  }
  .grid :global([role='row']) {
    display: grid;
    /* With a row that is sized by its cells, each is laid out twice. */
    grid-template-rows: var(--row);
    padding-left: var(--s2);
    line-height: var(--row);
    cursor: default;
    -webkit-user-select: none;
    user-select: none;
  }
  .grid :global([role='row'] > div) {
    min-width: 0;
    padding: 0 var(--s2);
  }
  .row :global(.start) {
    display: inline-block;
    overflow: hidden;
    text-overflow: ellipsis;
    vertical-align: top;
    white-space: pre;
  }
  .grid :global(.virtual > *) {
    min-width: min-content;
  }
  .grid :global(.virtual:focus-visible) {
    outline: none;
  }
  .grid .row:hover {
    background: var(--hover);
  }
  .grid .row[aria-selected='true'] {
    background: var(--chosen);
  }
  .grid:focus-within .cursor,
  .scrolled:focus-within .cursor :global(.name) {
    box-shadow: inset 3px 0 var(--accent);
  }
  .grid:focus-within :global(.head) {
    box-shadow: 0 1px var(--accent);
  }
  .scrolls :global([role='row'] > .name) {
    position: sticky;
    left: 0;
    z-index: 1;
    background: var(--bg);
  }
  .scrolls .row:hover > :global(.name) {
    background-image: linear-gradient(var(--hover), var(--hover));
  }
  .scrolls .row[aria-selected='true'] > :global(.name) {
    background-image: linear-gradient(var(--chosen), var(--chosen));
  }
  .scrolled :global([role='row'] > .name) {
    border-right: 1px solid var(--line);
    padding-right: calc(var(--s2) - 1px);
  }
  .stale {
    color: var(--muted);
    font-style: italic;
  }
  .unseen,
  button.unseen:hover:enabled {
    position: absolute;
    top: 3px;
    right: var(--s3);
    z-index: 3;
    gap: 0;
    padding-right: 2px;
    background: var(--surface);
    color: var(--muted);
    font-size: 0.85em;
  }
</style>
