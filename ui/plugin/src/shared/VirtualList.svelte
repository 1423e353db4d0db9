<!--
  Draws only the visible rows. All rows have the same height and are requested by index, so the list costs the same at
  any length. The usual libraries keep a measurement for each row.
-->
<script lang="ts">
  import type { Snippet } from 'svelte';
  import type { HTMLAttributes } from 'svelte/elements';

  interface Props extends HTMLAttributes<HTMLDivElement> {
    count: number;
    /** The height of a row in pixels. The theme has a CSS rule for each of these values. */
    rowHeight: 18 | 22 | 26 | 28 | 30 | 48;
    row: Snippet<[number]>;
    /** One row that stays at the top. */
    header?: Snippet;
    /**
     * Until the list is measured, it assumes the window's height: drawing the rows in two steps would lay the page out
     * twice.
     */
    height?: number;
    /** The row that the keys act on, and its element's id. */
    active?: { index: number; id: string };
    onrange?: (firstVisible: number, visibleCount: number) => void;
  }

  const OVERSCAN = 4;
  let {
    count,
    rowHeight,
    row,
    header,
    height = $bindable(innerHeight),
    active,
    onrange,
    onscroll,
    ...rest
  }: Props = $props();
  let element: HTMLDivElement;
  let scrollTop = $state(0);

  const heightForRows = (height: number) => height - (header ? rowHeight : 0);
  const firstVisible = $derived(Math.floor(scrollTop / rowHeight));
  const visibleCount = $derived(Math.max(1, Math.ceil(heightForRows(height) / rowHeight) + 1));
  const start = $derived(Math.max(0, Math.min(firstVisible, count - visibleCount) - OVERSCAN));
  // Most lists are never scrolled, and they appear sooner without overscan.
  const length = $derived(Math.min(count, firstVisible + visibleCount + (scrollTop ? OVERSCAN : 0)) - start);

  $effect(() => onrange?.(firstVisible, visibleCount));

  export function scrollTo(position: number) {
    element.scrollTop = position;
    scrollTop = element.scrollTop;
  }

  export const scrollByRows = (rows: number) => scrollTo(element.scrollTop + rows * rowHeight);
  export const scrollAcross = (by: number) => element.scrollBy(by, 0);
  export const focus = () => element.focus();

  export function reveal(index: number) {
    // `height` does not yet account for a scrollbar that has just appeared.
    const rowsHeight = heightForRows(element.clientHeight);
    scrollTo(Math.max(Math.min(element.scrollTop, index * rowHeight), (index + 1) * rowHeight - rowsHeight));
  }

  /**
   * Handles a navigation key: scrolls to the row that it moves to from `index`, and returns that row's index. Returns
   * undefined for other keys.
   */
  export function move(event: KeyboardEvent, index: number | undefined, key = event.key): number | undefined {
    const page = Math.max(1, visibleCount - 2);
    const step = { ArrowDown: 1, ArrowUp: -1, PageDown: page, PageUp: -page, End: count, Home: -count }[key];
    if (step === undefined || !count || event.altKey) return;
    event.preventDefault();
    // With no current row, an arrow key goes to the first visible one.
    const unclamped = index === undefined && Math.abs(step) === 1 ? firstVisible : (index ?? firstVisible) + step;
    const target = Math.max(0, Math.min(count - 1, unclamped));
    reveal(target);
    return target;
  }
</script>

<div
  aria-activedescendant={active && active.index >= start && active.index < start + length ? active.id : undefined}
  {...rest}
  class={['virtual', rest.class]}
  data-row={rowHeight}
  bind:this={element}
  bind:clientHeight={height}
  onscroll={(event) => {
    scrollTop = Math.max(0, element.scrollTop);
    onscroll?.(event);
  }}
>
  {@render header?.()}
  <div
    class="virtual-rows"
    role="presentation"
    style:height="{count * rowHeight}px"
    style:padding-top="{start * rowHeight}px"
  >
    {#each Array.from({ length }, (_, offset) => start + offset) as index (index)}
      {@render row(index)}
    {/each}
  </div>
</div>
