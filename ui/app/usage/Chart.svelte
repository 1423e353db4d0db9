<!-- One chart, with a legend of the values under the pointer, or else of each series' peak. -->
<script lang="ts">
  import { MediaQuery } from 'svelte/reactivity';
  import type { Chart } from 'tauri-plugin-kubetend-api';
  import { timestamp, type TimeRange } from 'tauri-plugin-kubetend-api/svelte';
  import { copyWithNotice } from '../state/notices.svelte.js';
  import { shell } from '../state/shell.svelte.js';
  import type { Mark } from './marks.js';
  import { createPlot, HEIGHT, seriesColour } from './plot.js';
  import { CHARTS } from './units.js';

  let { chart, times, marks }: { chart: Chart; times: number[]; marks: Mark[] } = $props();
  const { title, format } = $derived(CHARTS[chart.kind]);
  const isSystemDark = new MediaQuery('prefers-color-scheme: dark');
  let hovered = $state<number | null>(null);
  const hoveredTime = $derived(hovered === null ? undefined : times[hovered]);

  function legendValue(values: (number | null)[]): string {
    const value = hovered === null ? Math.max(...values.map((it) => it ?? 0)) : values[hovered];
    return typeof value === 'number' ? format(value) : '–';
  }

  function draw(element: HTMLElement) {
    // A canvas follows neither the system's theme nor the chosen one by itself.
    void isSystemDark.current;
    const onhover = (index: number | null) => (hovered = index);
    const ondrag = (range: TimeRange) => (shell.timeRange = range);
    const plot = createPlot(element, { chart, times, marks, onhover, ondrag });
    const sizeObserver = new ResizeObserver(() => plot.setSize({ width: element.clientWidth, height: HEIGHT }));
    const themeObserver = new MutationObserver(() => plot.redraw());
    sizeObserver.observe(element);
    themeObserver.observe(document.documentElement, { attributeFilter: ['data-theme'] });
    return () => {
      sizeObserver.disconnect();
      themeObserver.disconnect();
      plot.destroy();
    };
  }
</script>

<section aria-label={title}>
  <div class="bar">
    <h3>{title}</h3>
    <span class="grow muted clip">{chart.whyEmpty ? '' : hoveredTime ? timestamp(hoveredTime) : 'peaks'}</span>
    <button
      class="link"
      aria-label="Copy the PromQL of {title}"
      onclick={() => copyWithNotice(chart.queries.join('\n'), 'the PromQL')}
    >
      PromQL
    </button>
  </div>
  {#if chart.whyEmpty}
    <p class="prose muted">{chart.whyEmpty}</p>
  {:else}
    <div class="plot" role="img" aria-label="{title} over time" style:height="{HEIGHT}px" {@attach draw}></div>
    <ul class="bar wrap">
      {#each chart.series as { name, values }, index (index)}
        <li><i style:border-color={seriesColour(index)}></i>{name} <strong>{legendValue(values)}</strong></li>
      {/each}
      {#each chart.thresholds as { name, value } (name)}
        <li><i class={['dashed', name === 'request' ? 'muted' : 'bad']}></i>{name} <strong>{format(value)}</strong></li>
      {/each}
    </ul>
  {/if}
</section>

<style>
  section {
    min-width: 0;
  }
  .plot {
    overflow: hidden;
  }
  .plot :global(.u-select) {
    background: var(--chosen);
  }
  ul {
    gap: 0 var(--s3);
    font-size: 0.92em;
  }
  i {
    display: inline-block;
    width: 12px;
    margin-right: var(--s1);
    border-top: 2px solid;
    vertical-align: middle;
  }
  .dashed {
    border-top-style: dashed;
  }
  strong {
    font-variant-numeric: tabular-nums;
  }
</style>
