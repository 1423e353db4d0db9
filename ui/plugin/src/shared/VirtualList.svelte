<!--
  Draws only the rows in sight. Rows have one height and are given by index, so the list costs the
  same at any length; the usual libraries keep a measurement for each row.
-->
<script lang="ts">
  import type { Snippet } from 'svelte';
  import type { HTMLAttributes } from 'svelte/elements';

  interface Props extends HTMLAttributes<HTMLDivElement> {
    count: number;
    /** In pixels. The theme has a rule for each. */
    rowHeight: 18 | 26 | 28 | 30 | 48;
    row: Snippet<[number]>;
    /** One row that stays at the top. */
    header?: Snippet;
    /** Until it is measured, it is taken to be the most: drawing the rows in two goes would lay the page out twice. */
    height?: number;
    onrange?: (first: number, visible: number) => void;
  }

  const OVERSCAN = 4;
  let { count, rowHeight, row, header, height = $bindable(innerHeight), onrange, onscroll, ...rest }: Props = $props();
  let element: HTMLDivElement;
  let top = $state(0);

  const roomIn = (height: number) => height - (header ? rowHeight : 0);
  const first = $derived(Math.floor(top / rowHeight));
  const visible = $derived(Math.max(1, Math.ceil(roomIn(height) / rowHeight) + 1));
  const start = $derived(Math.max(0, Math.min(first, count - visible) - OVERSCAN));
  // Most lists are never scrolled, and are on screen sooner without spare rows.
  const length = $derived(Math.min(count, first + visible + (top ? OVERSCAN : 0)) - start);

  $effect(() => onrange?.(first, visible));

  export function scrollTo(position: number) {
    element.scrollTop = position;
    top = element.scrollTop;
  }

  export const scrollByRows = (rows: number) => scrollTo(element.scrollTop + rows * rowHeight);
  export const scrollAcross = (by: number) => element.scrollBy(by, 0);
  export const focus = () => element.focus();

  export function reveal(index: number) {
    // A scrollbar that has just come is not in `height` yet.
    const room = roomIn(element.clientHeight);
    scrollTo(Math.max(Math.min(element.scrollTop, index * rowHeight), (index + 1) * rowHeight - room));
  }

  /** Where a key leads from `index`, or undefined if it is not a key for moving. */
  export function move(event: KeyboardEvent, index: number | undefined, key = event.key): number | undefined {
    const page = Math.max(1, visible - 2);
    const step = { ArrowDown: 1, ArrowUp: -1, PageDown: page, PageUp: -page, End: count, Home: -count }[key];
    if (step === undefined || !count || event.altKey) return;
    event.preventDefault();
    const target = Math.max(
      0,
      Math.min(count - 1, index === undefined && Math.abs(step) === 1 ? first : (index ?? first) + step),
    );
    reveal(target);
    return target;
  }
</script>

<div
  {...rest}
  class={['virtual', rest.class]}
  data-row={rowHeight}
  bind:this={element}
  bind:clientHeight={height}
  onscroll={(event) => {
    top = Math.max(0, element.scrollTop);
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
