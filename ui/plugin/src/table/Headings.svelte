<!-- A click sorts, an edge resizes, and a drag reorders. -->
<script lang="ts" module>
  /** Asks for a heading's menu. The two that it gets move its column to either side, if there is one. */
  export type HeadingMenu = (event: MouseEvent, column: Column, left?: () => void, right?: () => void) => void;
</script>

<script lang="ts">
  import Icon from '../shared/Icon.svelte';
  import Divider from '../shared/Divider.svelte';
  import type { Table } from './table.svelte.js';
  import type { Column } from './columns.js';
  import { movedTo, NARROWEST, withColumn } from '../shared/layout.js';

  interface Props {
    table: Table;
    columns: Column[];
    tracks: string;
    onmenu: HeadingMenu;
  }

  let { table, columns, tracks, onmenu }: Props = $props();
  const { listing, layout } = $derived(table);
  let dragged = $state<number>();
  let over = $state<number>();

  function move({ id }: Column, target?: Column) {
    const order = target && movedTo(table.columns, id, target.id);
    if (order) layout.change(() => ({ order }));
  }

  function drop() {
    const [column, target] = [columns[dragged ?? -1], columns[over ?? -1]];
    if (column && target !== column) move(column, target);
    dragged = over = undefined;
  }

  function oncontextmenu(event: MouseEvent, column: Column, at: number) {
    const [left, right] = [columns[at - 1], columns[at + 1]].map((target) => target && (() => move(column, target)));
    onmenu(event, column, left, right);
  }
</script>

<svelte:window onpointerup={drop} />

<div class="head" style:grid-template-columns={tracks} role="row" aria-rowindex="1">
  {#each columns as column, at (column.id)}
    {const sort = $derived(listing.order?.column === column.id ? listing.order : undefined)}
    {const side = $derived(
      dragged === undefined || over !== at || at === dragged ? '' : at < dragged ? 'before' : 'after',
    )}
    <!-- svelte-ignore a11y_interactive_supports_focus (its button does) -->
    <div
      class={[side, { name: column.isName }]}
      role="columnheader"
      aria-sort={sort && (sort.descending ? 'descending' : 'ascending')}
      onpointermove={() => dragged !== undefined && (over = at)}
      oncontextmenu={(event) => oncontextmenu(event, column, at)}
    >
      <button
        tabindex="-1"
        title={column.title}
        onpointerdown={(event) => !event.button && (dragged = at)}
        onmousedown={(event) => event.preventDefault()}
        onclick={() => listing.sortBy(column.id)}
      >
        <span class="clip">{column.title}</span>{#if sort}<Icon name={sort.descending ? 'down' : 'up'} />{/if}
      </button>
      <Divider
        label="Width of {column.title}"
        edge="right"
        least={NARROWEST}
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
