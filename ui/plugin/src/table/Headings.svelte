<!-- The table's header row. Clicking a heading sorts, dragging its edge resizes, and dragging the heading reorders. -->
<script lang="ts" module>
  /** Opens a heading's menu. `left` and `right` move the column, and are undefined without a neighbour there. */
  export type HeadingMenu = (event: MouseEvent, column: Column, left?: () => void, right?: () => void) => void;
</script>

<script lang="ts">
  import Icon from '../shared/Icon.svelte';
  import Divider from '../shared/Divider.svelte';
  import type { Table } from './table.svelte.js';
  import type { Column } from './columns.js';
  import { movedTo, MIN_COLUMN_WIDTH, withColumn } from '../shared/layout.js';

  interface Props {
    table: Table;
    columns: Column[];
    gridColumns: string;
    onmenu: HeadingMenu;
  }

  let { table, columns, gridColumns, onmenu }: Props = $props();
  const { listing, layout } = $derived(table);
  let draggedIndex = $state<number>();
  let hoveredIndex = $state<number>();

  function move({ id }: Column, target?: Column) {
    const order = target && movedTo(table.columns, id, target.id);
    if (order) layout.change(() => ({ order }));
  }

  function drop() {
    const column = columns[draggedIndex ?? -1];
    const target = columns[hoveredIndex ?? -1];
    if (column && target !== column) move(column, target);
    hoveredIndex = undefined;
    draggedIndex = undefined;
  }

  function oncontextmenu(event: MouseEvent, column: Column, index: number) {
    const moverTo = (target?: Column) => target && (() => move(column, target));
    onmenu(event, column, moverTo(columns[index - 1]), moverTo(columns[index + 1]));
  }

  /** The side of a heading on which the dragged column would land, as a CSS class. */
  function dropSide(index: number): string {
    if (draggedIndex === undefined || hoveredIndex !== index || index === draggedIndex) return '';
    return index < draggedIndex ? 'before' : 'after';
  }
</script>

<svelte:window onpointerup={drop} />

<div class="head" style:grid-template-columns={gridColumns} role="row" aria-rowindex="1" aria-hidden={!columns.length}>
  {#each columns as column, index (column.id)}
    {const sort = $derived(listing.order?.column === column.id ? listing.order : undefined)}
    {const side = $derived(dropSide(index))}
    <!-- svelte-ignore a11y_interactive_supports_focus (its button is focusable) -->
    <div
      class={[side, { name: column.isName }]}
      role="columnheader"
      aria-sort={sort && (sort.descending ? 'descending' : 'ascending')}
      onpointermove={() => draggedIndex !== undefined && (hoveredIndex = index)}
      oncontextmenu={(event) => oncontextmenu(event, column, index)}
    >
      <button
        tabindex="-1"
        title={column.title}
        onpointerdown={(event) => !event.button && (draggedIndex = index)}
        onmousedown={(event) => event.preventDefault()}
        onclick={() => listing.sortBy(column.id)}
      >
        <span class="clip">{column.title}</span>{#if sort}<Icon name={sort.descending ? 'down' : 'up'} />{/if}
      </button>
      <Divider
        label="Width of {column.title}"
        edge="right"
        least={MIN_COLUMN_WIDTH}
        tabindex={-1}
        onresize={(width) => layout.change(withColumn(column.id, { width }))}
      />
    </div>
  {/each}
</div>

<style>
  .head {
    position: sticky;
    top: 0;
    z-index: 2;
    height: var(--row);
    background: var(--bg);
    box-shadow: 0 1px var(--line);
  }
  [role='columnheader'] {
    position: relative;
  }
  .head:hover [role='columnheader'] {
    background-image: linear-gradient(var(--line), var(--line));
    background-position: right center;
    background-repeat: no-repeat;
    background-size: 1px 14px;
  }
  .before {
    box-shadow: inset 2px 0 var(--accent);
  }
  .after {
    box-shadow: inset -2px 0 var(--accent);
  }
  button,
  button:hover:enabled {
    display: flex;
    gap: 0;
    justify-content: flex-start;
    width: 100%;
    height: 100%;
    padding: 0;
    border: 0;
    background: none;
    color: var(--muted);
    font-size: 0.92em;
    font-weight: 500;
  }
  [aria-sort] button {
    color: var(--text);
  }
</style>
