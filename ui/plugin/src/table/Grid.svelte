<script lang="ts" module>
  /** A new table usually has the previous one's size. Starting with that saves a second layout and a second query. */
  let previousSize = { width: 0, height: innerHeight, limit: 40 };
</script>

<script lang="ts">
  import { flushSync, untrack } from 'svelte';
  import type { Frame, Row, RowId, ViewQuery } from '../api/index.js';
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
  import { columnsPast, fitColumns } from './fit.js';
  import Headings, { type HeadingMenu } from './Headings.svelte';

  interface Props {
    table: Table;
    label: string;
    /** Whether the table has the CPU and memory columns. */
    usage: boolean;
    /** Whether a row that is not healthy shows its verdict beside its name. */
    verdicts: boolean;
    compact: boolean;
    /** A row was clicked, or Enter was pressed on it. */
    onopen: (row: RowId) => void;
    /** A click with the middle button. */
    onaside: (row: RowId) => void;
    onmenu: (event: MouseEvent, row: RowId) => void;
    onheadingmenu: HeadingMenu;
  }

  /** These sizes are in pixels, and must match the CSS. */
  const ROW_INDENT = 8;
  const CELL_PADDING = 16;
  const SCROLLBAR_WIDTH = 10;
  const SWATCH_WIDTH = 10;
  const SORT_ARROW_WIDTH = 14;
  const BADGE_PADDING = 10;
  /** A badge is left out if it would cut the name to less than this. */
  const MIN_NAME_WIDTH = 80;

  const VI_KEYS: Record<string, string> = { j: 'ArrowDown', k: 'ArrowUp' };
  let { table, label, usage, verdicts, compact, onopen, onaside, onmenu, onheadingmenu }: Props = $props();
  const { listing, selection } = untrack(() => table);
  const rowHeight = $derived(compact ? 22 : 28);
  let list: VirtualList;
  let offset = $state(listing.offset);
  let limit = $state(previousSize.limit);
  let width = $state(previousSize.width);
  let height = $state(previousSize.height);
  let scrollLeft = $state(0);
  /** Set by the first frame that has rows, which restores the listing's scroll position. */
  let hasRestoredScroll = false;

  const frame = $derived(table.frame);
  const cursorIndex = $derived(selection.index);

  const badgeOf = ({ verdict }: Row, { isName }: Column) => (isName && verdict !== 'Healthy' ? verdict : undefined);
  const badgeWidth = (badge?: string) => (badge ? widthOf(badge) + BADGE_PADDING : 0);

  // A column fits the widest text seen so far and never shrinks, so that the layout does not jump.
  const widestById = new Map<string, number>();
  function naturalWidth(column: Column): number {
    const swatchWidth = column.id === '@context' ? SWATCH_WIDTH : 0;
    const widths = (frame?.rows ?? []).map(
      (row) => widthOf(textOf(row, column)) + swatchWidth + badgeWidth(badgeOf(row, column)),
    );
    const widest = Math.max(
      widestById.get(column.id) ?? widthOf('00d00h'),
      widthOf(column.title) + SORT_ARROW_WIDTH,
      ...widths,
    );
    widestById.set(column.id, widest);
    return widest + CELL_PADDING;
  }
  let widestBadgeSoFar = 0;
  function widestBadge(column: Column): number {
    if (!column.isName) return 0;
    widestBadgeSoFar = Math.max(
      widestBadgeSoFar,
      ...(frame?.rows ?? []).map((row) => badgeWidth(badgeOf(row, column))),
    );
    return widestBadgeSoFar;
  }
  const availableWidth = $derived(width - ROW_INDENT - SCROLLBAR_WIDTH);
  // Passing through JSON keeps `columns` unchanged when a frame leaves the widths as they are.
  const columnsJson = $derived.by(() => {
    const shown = table.columns.filter(({ shown }) => shown);
    const columns = shown.map((column) => ({
      ...column,
      natural: naturalWidth(column),
      badgeWidth: widestBadge(column),
    }));
    return JSON.stringify(width ? fitColumns(columns, availableWidth) : []);
  });
  const columns = $derived(JSON.parse(columnsJson) as (Column & { width: number; natural: number })[]);
  // Each row gets this as an inline style. In a custom property, a change would restyle every cell.
  const gridColumns = $derived(columns.map(({ width }) => `${width}px`).join(' '));
  const overflows = $derived(columnsPast(columns, availableWidth).length > 0);
  const columnsOffRight = $derived(columnsPast(columns, availableWidth + scrollLeft + SCROLLBAR_WIDTH));

  const addedColumnsJson = $derived.by(() => {
    const { labels, customColumns } = table.layout.value;
    return JSON.stringify({ labels, customColumns });
  });
  const filterAndSort = $derived({
    filter: listing.filter,
    selector: listing.selector,
    problemsOnly: listing.problemsOnly,
    sort: listing.order,
  });
  $effect.pre(() => {
    void filterAndSort;
    if (!hasRestoredScroll) return;
    untrack(() => {
      offset = 0;
      list.scrollTo(0);
    });
  });
  $effect.pre(() => {
    // A context's label may have changed, and rows are filtered and sorted by it.
    void live.list;
    const query = {
      ...filterAndSort,
      ...(JSON.parse(addedColumnsJson) as Partial<ViewQuery>),
      selected: listing.cursor,
      offset,
      limit,
    };
    table.query({ ...query, wide: true, usage, verdicts });
  });

  $effect(() => {
    table.onframe = onframe;
    untrack(() => frame && list.scrollTo(listing.offset * rowHeight));
  });

  $effect(() => {
    previousSize = { width, height, limit };
  });

  function onframe(frame: Frame) {
    if (!hasRestoredScroll && frame.total) {
      hasRestoredScroll = true;
      const first = listing.offset;
      flushSync();
      list.scrollTo(first * rowHeight);
      if (!first && frame.selectedIndex) list.reveal(frame.selectedIndex);
    } else if (frame.shift) {
      flushSync();
      list.scrollByRows(frame.shift);
    }
  }

  function onrange(first: number, visible: number) {
    limit = visible;
    if (!hasRestoredScroll) return;
    offset = first;
    listing.offset = first;
  }

  function onkeydown(event: KeyboardEvent) {
    if (event.target !== event.currentTarget) return;
    if (event.ctrlKey || event.metaKey) return;
    if (event.key === 'Enter' && selection.row) onopen(selection.row);
    const target = list.move(event, selection.index, VI_KEYS[event.key]);
    if (target === undefined) return;
    if (event.shiftKey) selection.extendTo(target);
    else selection.moveTo(target);
  }

  function onclick(event: MouseEvent, row: Row, index: number) {
    if (event.shiftKey) return selection.extendTo(index);
    if (event.ctrlKey || event.metaKey) {
      // The cursor's row looks selected, so it joins the selection.
      if (!listing.marked.size && listing.cursor && cursorIndex !== undefined && cursorIndex !== index)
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

  // If no status column is in view, and the name has no badge, the name takes the colour of a warning or an error.
  const isStatusHidden = $derived.by(() => {
    const status = columns.find(({ toned }) => toned);
    // Columns that scroll to the left disappear under the sticky name column.
    const coveredWidth = scrollLeft && scrollLeft + (columns.find(({ isName }) => isName)?.width ?? 0) + CELL_PADDING;
    return !status || columnsOffRight.includes(status) || !columnsPast(columns, coveredWidth).includes(status);
  });
  const contextIndex = $derived(columns.findIndex(({ id }) => id === '@context'));
  const textColumns = $derived(columns.filter((_, index) => index !== contextIndex));

  function cellsOf(row: Row): Cell[] {
    const coloursName = isStatusHidden && (row.tone === 'bad' || row.tone === 'warning');
    return textColumns.map((column) => {
      const text = textOf(row, column, now);
      const { toned, isName, natural, width } = column;
      const verdict = badgeOf(row, column);
      const hasRoom = natural <= width || width - CELL_PADDING - badgeWidth(verdict) >= MIN_NAME_WIDTH;
      const badge = hasRoom ? verdict : undefined;
      const tone = !row.stale && (toned || (isName && coloursName && !badge)) ? row.tone : '';
      const textWidth = width - CELL_PADDING - badgeWidth(badge);
      const isTruncated = natural > width && widthOf(text) > textWidth;
      return {
        text,
        badge,
        className: `clip ${tone} ${isName ? 'name' : ''} ${badge ? `badge-${row.tone}` : ''}`,
        maxTextWidth: isTruncated ? textWidth : undefined,
      };
    });
  }
</script>

<div class={['grid', { scrolls: overflows, scrolled: scrollLeft > 0 }]} bind:offsetWidth={width}>
  <VirtualList
    bind:this={list}
    bind:height
    count={frame?.total ?? 0}
    {rowHeight}
    role="grid"
    aria-label={label}
    aria-busy={table.busy}
    aria-multiselectable="true"
    aria-rowcount={(frame?.total ?? 0) + 1}
    active={cursorIndex === undefined ? undefined : { index: cursorIndex, id: `row-${cursorIndex}` }}
    tabindex={0}
    onscroll={(event) => (scrollLeft = event.currentTarget.scrollLeft)}
    {onrange}
    {onkeydown}
  >
    {#snippet header()}<Headings {table} {columns} {gridColumns} onmenu={onheadingmenu} />{/snippet}
    {#snippet row(index)}
      {const row = $derived(table.rowAt(index))}
      <!-- svelte-ignore a11y_click_events_have_key_events, a11y_interactive_supports_focus (the grid handles the keys) -->
      <div
        id="row-{index}"
        class={['row', { stale: row?.stale, cursor: index === cursorIndex }]}
        style:grid-template-columns={gridColumns}
        role="row"
        aria-rowindex={index + 2}
        aria-selected={!!row && selection.has(row)}
        onclick={(event) => row && onclick(event, row, index)}
        onauxclick={(event) => row && event.button === 1 && onaside(row)}
        oncontextmenu={(event) => row && oncontextmenu(event, row, index)}
        {@attach (element) => drawCells(element, row ? cellsOf(row) : [], contextIndex)}
      >
        {#if row && contextIndex >= 0}<div role="gridcell" class="bar"><ContextName id={row.context} /></div>{/if}
      </div>
    {/snippet}
  </VirtualList>
  {#if columnsOffRight.length && frame?.total}
    <button
      class="unseen small"
      tabindex="-1"
      aria-label="{count(columnsOffRight.length, 'more column')} to the right"
      title={columnsOffRight.map(({ title }) => title).join(', ')}
      onclick={() => list.scrollAcross(availableWidth / 3)}
    >
      {columnsOffRight.length} more<Icon name="forward" />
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
    /* If the cells determined the row's height, each cell would be laid out twice. */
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
  .row :global([data-badge]::before) {
    content: attr(data-badge);
    float: right;
    margin-top: calc((var(--row) - 18px) / 2);
    padding: 0 5px;
    border-radius: 4px;
    background: color-mix(in srgb, currentColor 9%, var(--bg));
    color: var(--muted);
    font-size: 0.85em;
    line-height: 18px;
  }
  .row :global(.badge-bad::before) {
    color: var(--bad);
  }
  .row :global(.badge-warning::before) {
    color: var(--warning);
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
    bottom: var(--s3);
    right: var(--s3);
    z-index: 3;
    gap: 0;
    padding-right: 2px;
    background: var(--surface);
    color: var(--muted);
    font-size: 0.85em;
  }
</style>
