<!-- A handle on one edge of its parent. It drags, moves by the arrow keys, and a double click or Enter resets it. -->
<script lang="ts">
  interface Props {
    label: string;
    edge: 'left' | 'right' | 'top' | 'bottom';
    least: number;
    /** Gets the parent's new size in pixels, or nothing for its natural one. */
    onresize: (size: number | undefined) => void;
    tabindex?: number;
  }

  const STEP = 24;
  let { label, edge, least, onresize, tabindex = 0 }: Props = $props();
  const isUpright = $derived(edge === 'left' || edge === 'right');
  const sign = $derived(edge === 'left' || edge === 'top' ? -1 : 1);
  let element: HTMLElement;
  let grabbed = $state.raw<{ at: number; size: number }>();
  let known = $state<number>();

  const size = () => (known = element.parentElement?.[isUpright ? 'offsetWidth' : 'offsetHeight'] ?? least);
  const position = (event: PointerEvent) => (isUpright ? event.clientX : event.clientY);
  const resize = (size: number) => onresize((known = Math.max(least, Math.round(size))));

  function onpointerdown(event: PointerEvent) {
    if (event.button) return;
    event.preventDefault();
    element.setPointerCapture(event.pointerId);
    grabbed = { at: position(event), size: size() };
  }

  function onkeydown(event: KeyboardEvent) {
    const by = (isUpright ? ['ArrowLeft', 'ArrowRight'] : ['ArrowUp', 'ArrowDown']).indexOf(event.key);
    if (event.altKey || (by < 0 && event.key !== 'Enter')) return;
    event.preventDefault();
    if (by < 0) onresize(undefined);
    else resize(size() + sign * (by ? STEP : -STEP));
  }
</script>

<!-- svelte-ignore a11y_no_noninteractive_tabindex, a11y_no_noninteractive_element_interactions (one that moves is a widget) -->
<div
  bind:this={element}
  class={[edge, { grabbed }]}
  role="separator"
  aria-label={label}
  aria-orientation={isUpright ? 'vertical' : 'horizontal'}
  aria-valuenow={known}
  {tabindex}
  {onpointerdown}
  {onkeydown}
  onfocus={size}
  onpointermove={(event) => grabbed && resize(grabbed.size + sign * (position(event) - grabbed.at))}
  onlostpointercapture={() => (grabbed = undefined)}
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
