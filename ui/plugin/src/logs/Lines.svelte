<!--
  The lines in sight. The scrollbar counts lines, however high they are, and the lines lie over it
  from the first on, so that wrapping needs no measure of those out of sight.
-->
<script lang="ts">
  import { untrack, type Snippet } from 'svelte';
  import type { LogFrame, LogLine } from '../api/index.js';

  interface Props {
    frame?: LogFrame;
    wraps: boolean;
    follow: boolean;
    /** The first line in sight, and how many there is room for. */
    onrange: (first: number, visible: number) => void;
    line: Snippet<[LogLine]>;
  }

  const ROW = 18;
  let { frame, wraps, follow = $bindable(), onrange, line }: Props = $props();
  let scroller: HTMLElement;
  let sheet: HTMLElement;
  let [top, height] = $state([0, 300]);
  /** How many lines fill the view at the end of the log. */
  let lastFew = $state(0);
  let firstHeight = $state(ROW);

  const total = $derived(frame?.total ?? 0);
  const visible = $derived(Math.ceil(height / ROW) + 1);
  const first = $derived(Math.floor(top / ROW));
  const range = $derived(Math.max(0, total - (wraps ? lastFew : Math.floor((height - 8) / ROW))) * ROW);
  const shown = $derived.by(() => {
    const { lines = [], start = 0 } = frame ?? {};
    const from = follow ? lines.length - visible : Math.min(first - start, lines.length - 1);
    return lines.slice(Math.max(0, from), Math.max(0, from) + visible);
  });

  $effect(() => onrange(first, visible));

  $effect(() => {
    void [shown, height];
    if (!wraps) return void (firstHeight = ROW);
    const rows = [...sheet.querySelectorAll<HTMLElement>('.line')];
    if (follow) lastFew = rows.filter(({ offsetTop }) => offsetTop >= 0).length;
    else firstHeight = rows[0]?.offsetHeight ?? ROW;
  });

  $effect(() => {
    void height;
    if (follow && range >= 0) untrack(() => ((scroller.scrollTop = range), (top = scroller.scrollTop)));
  });

  // Other lines can bring a scrollbar, and a second change of size in one frame is reported to the page as an error.
  const onresize = () => void requestAnimationFrame(() => (height = scroller?.clientHeight ?? height));

  function onscroll() {
    // Not by `range`, which lags behind a change of size that has made the browser scroll.
    const [before, isAtEnd] = [top, scroller.scrollHeight - scroller.clientHeight - scroller.scrollTop < 2];
    top = Math.max(0, scroller.scrollTop);
    if (top < before && !isAtEnd && scroller.clientHeight === height) follow = false;
    else if (top > before && isAtEnd) follow = true;
  }
</script>

<!-- svelte-ignore a11y_no_noninteractive_tabindex (it scrolls by the keys) -->
<div
  bind:this={scroller}
  bind:contentRect={null, onresize}
  class={['scroller', { wraps }]}
  role="log"
  aria-live="off"
  aria-label="Log"
  tabindex="0"
  {onscroll}
>
  <div class="range" style:height="{height + range}px">
    <div bind:this={sheet} class={['lines', { follow }]} style:height="{height}px">
      <div style:margin-top="{follow ? 0 : (-(top % ROW) / ROW) * firstHeight}px"></div>
      {#each shown as entry (entry.id)}{@render line(entry)}{/each}
      <div class="rest"></div>
    </div>
  </div>
</div>

<style>
  .scroller {
    flex: 1;
    min-height: 0;
    overflow: auto;
    overflow-anchor: none;
    font: 12px / 18px var(--mono);
  }
  .range {
    width: max-content;
    min-width: 100%;
  }
  .wraps .range {
    width: auto;
  }
  .lines {
    position: sticky;
    top: 0;
    display: flex;
    flex-direction: column;
    padding: var(--s1) 0;
    overflow-y: clip;
  }
  .follow {
    justify-content: flex-end;
  }
  .rest {
    flex: 1;
  }
  .lines :global(.line) {
    flex: none;
    min-height: 18px;
    padding: 0 var(--s4);
    white-space: pre;
  }
  .wraps :global(.line) {
    white-space: pre-wrap;
    overflow-wrap: anywhere;
  }
</style>
