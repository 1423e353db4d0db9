<!--
  Draws the visible lines of a log. The scroll position counts lines, whatever their height, and the lines are drawn
  over the scroll area starting with the first visible one. So wrapped lines that are out of view need no measuring.
-->
<script lang="ts">
  import { untrack, type Snippet } from 'svelte';
  import type { LogFrame, LogLine } from '../api/index.js';

  interface Props {
    frame?: LogFrame;
    wraps: boolean;
    follow: boolean;
    /** Receives the index of the first visible line, and how many lines fit. */
    onrange: (firstIndex: number, visibleCount: number) => void;
    line: Snippet<[LogLine]>;
  }

  const LINE_HEIGHT = 18;
  let { frame, wraps, follow = $bindable(), onrange, line }: Props = $props();
  let scroller: HTMLElement;
  let linesElement: HTMLElement;
  let scrollTop = $state(0);
  let height = $state(300);
  /** How many wrapped lines fill the view at the end of the log. */
  let wrappedLinesAtEnd = $state(0);
  let firstLineHeight = $state(LINE_HEIGHT);

  const total = $derived(frame?.total ?? 0);
  const visibleCount = $derived(Math.ceil(height / LINE_HEIGHT) + 1);
  const firstIndex = $derived(Math.floor(scrollTop / LINE_HEIGHT));
  const maxScrollTop = $derived.by(() => {
    const linesOnLastPage = wraps ? wrappedLinesAtEnd : Math.floor((height - 8) / LINE_HEIGHT);
    return Math.max(0, total - linesOnLastPage) * LINE_HEIGHT;
  });
  const visibleLines = $derived.by(() => {
    const { lines = [], start = 0 } = frame ?? {};
    const from = follow ? lines.length - visibleCount : Math.min(firstIndex - start, lines.length - 1);
    return lines.slice(Math.max(0, from), Math.max(0, from) + visibleCount);
  });

  $effect(() => onrange(firstIndex, visibleCount));

  $effect(() => {
    void [visibleLines, height];
    if (!wraps) {
      firstLineHeight = LINE_HEIGHT;
      return;
    }
    const rows = [...linesElement.querySelectorAll<HTMLElement>('.line')];
    if (follow) wrappedLinesAtEnd = rows.filter(({ offsetTop }) => offsetTop >= 0).length;
    else firstLineHeight = rows[0]?.offsetHeight ?? LINE_HEIGHT;
  });

  $effect(() => {
    void height;
    if (follow && maxScrollTop >= 0) untrack(scrollToEnd);
  });

  function scrollToEnd() {
    scroller.scrollTop = maxScrollTop;
    scrollTop = scroller.scrollTop;
  }

  // Measuring waits for the next frame: drawing other lines can add a scrollbar, and the browser reports a second
  // resize within one frame to the page as an error.
  const onresize = () => void requestAnimationFrame(() => (height = scroller?.clientHeight ?? height));

  function onscroll() {
    // This asks the DOM, because `maxScrollTop` is out of date when a resize has made the browser scroll.
    const isAtEnd = scroller.scrollHeight - scroller.clientHeight - scroller.scrollTop < 2;
    const previousTop = scrollTop;
    scrollTop = Math.max(0, scroller.scrollTop);
    if (scrollTop < previousTop && !isAtEnd && scroller.clientHeight === height) follow = false;
    else if (scrollTop > previousTop && isAtEnd) follow = true;
  }
</script>

<!-- svelte-ignore a11y_no_noninteractive_tabindex (the keyboard scrolls it) -->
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
  <div class="range" style:height="{height + maxScrollTop}px">
    <div bind:this={linesElement} class={['lines', { follow }]} style:height="{height}px">
      <div style:margin-top="{follow ? 0 : (-(scrollTop % LINE_HEIGHT) / LINE_HEIGHT) * firstLineHeight}px"></div>
      {#each visibleLines as entry (entry.id)}{@render line(entry)}{/each}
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
