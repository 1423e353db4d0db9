<!--
  A resize handle on one edge of its parent. Dragging or the arrow keys move it, and a double click or Enter resets it.
-->
<script lang="ts">
  interface Props {
    label: string;
    edge: 'left' | 'right' | 'top' | 'bottom';
    /** The parent's minimum size in pixels. */
    least: number;
    /** Receives the parent's new size in pixels, or undefined for its default size. */
    onresize: (size: number | undefined) => void;
    tabindex?: number;
  }

  const KEY_STEP = 24;
  let { label, edge, least, onresize, tabindex = 0 }: Props = $props();
  const isVertical = $derived(edge === 'left' || edge === 'right');
  const sign = $derived(edge === 'left' || edge === 'top' ? -1 : 1);
  let element: HTMLElement;
  let dragStart = $state.raw<{ at: number; size: number }>();
  let lastSize = $state<number>();

  const position = (event: PointerEvent) => (isVertical ? event.clientX : event.clientY);

  function measureParent(): number {
    lastSize = element.parentElement?.[isVertical ? 'offsetWidth' : 'offsetHeight'] ?? least;
    return lastSize;
  }

  function resize(size: number) {
    lastSize = Math.max(least, Math.round(size));
    onresize(lastSize);
  }

  function onpointerdown(event: PointerEvent) {
    if (event.button) return;
    event.preventDefault();
    element.setPointerCapture(event.pointerId);
    dragStart = { at: position(event), size: measureParent() };
  }

  function onkeydown(event: KeyboardEvent) {
    const isBack = event.key === (isVertical ? 'ArrowLeft' : 'ArrowUp');
    const isForward = event.key === (isVertical ? 'ArrowRight' : 'ArrowDown');
    const isReset = event.key === 'Enter';
    if (event.altKey || !(isBack || isForward || isReset)) return;
    event.preventDefault();
    if (isReset) onresize(undefined);
    else resize(measureParent() + sign * (isForward ? KEY_STEP : -KEY_STEP));
  }
</script>

<!-- svelte-ignore a11y_no_noninteractive_tabindex, a11y_no_noninteractive_element_interactions (a movable separator is a widget) -->
<div
  bind:this={element}
  class={[edge, { grabbed: dragStart }]}
  role="separator"
  aria-label={label}
  aria-orientation={isVertical ? 'vertical' : 'horizontal'}
  aria-valuenow={lastSize ?? least}
  {tabindex}
  {onpointerdown}
  {onkeydown}
  onfocus={measureParent}
  onpointermove={(event) => dragStart && resize(dragStart.size + sign * (position(event) - dragStart.at))}
  onlostpointercapture={() => (dragStart = undefined)}
  ondblclick={() => onresize(undefined)}
></div>

<style>
  div {
    position: absolute;
    z-index: 4;
    border: solid transparent;
    outline: none;
    background-clip: padding-box;
    touch-action: none;
  }
  div:hover,
  div:focus-visible,
  .grabbed {
    background-color: var(--accent);
  }
  .left,
  .right {
    inset-block: 0;
    width: 7px;
    border-width: 0 2px;
    cursor: col-resize;
  }
  .top,
  .bottom {
    inset-inline: 0;
    height: 7px;
    border-width: 2px 0;
    cursor: row-resize;
  }
  .left {
    left: -4px;
  }
  .right {
    right: -4px;
  }
  .top {
    top: -4px;
  }
  .bottom {
    bottom: -4px;
  }
</style>
