<!-- The Usage page of the detail pane: an object's charts, their marks, and suggested requests. -->
<script lang="ts" module>
  /** The next object opens with the same choice. */
  let chosenSeconds = $state(3600);
</script>

<script lang="ts">
  import type { Target } from 'tauri-plugin-kubetend-api';
  import { Banner, StatusBanner, timestamp } from 'tauri-plugin-kubetend-api/svelte';
  import Capped from '../change/Capped.svelte';
  import { LiveInsight } from '../state/insight.svelte.js';
  import { shell } from '../state/shell.svelte.js';
  import RangeNotice from '../time/RangeNotice.svelte';
  import Chart from './Chart.svelte';
  import { MARK_STYLES, marksOf, type Mark } from './marks.js';
  import { POD_CHARTED } from './resources.js';
  import SetupHelp from './SetupHelp.svelte';
  import Suggestions from './Suggestions.svelte';
  import { LiveUsage } from './usage.svelte.js';

  const SECONDS = {
    '15 minutes': 900,
    hour: 3600,
    '6 hours': 21_600,
    day: 86_400,
    '7 days': 604_800,
    '30 days': 2_592_000,
  };
  let { target }: { target: Target } = $props();
  let container = $state('');
  /** They stay while another container's charts load. */
  let containers = $state.raw<string[]>([]);
  const usage = new LiveUsage(() => {
    const range = shell.timeRange;
    const seconds = range ? Math.ceil((range.to - range.from) / 1000) : chosenSeconds;
    return { ...target, container: container || null, seconds, end: range?.to };
  });
  const history = new LiveInsight<'timeline'>(() =>
    POD_CHARTED.includes(target.resource) ? { about: 'history', ...target } : null,
  );
  const { status, charts, configFile = '' } = $derived({ ...usage.frame });
  const marksJson = $derived(JSON.stringify(charts ? marksOf(charts, history.answer?.moments ?? []) : []));
  // Through JSON, an update of the history that adds no mark does not redraw the charts.
  const marks = $derived(JSON.parse(marksJson) as Mark[]);

  $effect(() => {
    if (charts) containers = charts.containers;
  });
</script>

{#snippet markRow({ at, kind, text }: Mark)}
  <p class="mark">
    <strong style:color="var({MARK_STYLES[kind].colour})">{MARK_STYLES[kind].label}</strong>
    <span class="muted">{timestamp(at)}</span>
    {text}
  </p>
{/snippet}

<RangeNotice />
{#if usage.failure}
  <Banner tone="bad" headline="These charts cannot be shown" detail={usage.failure} />
{:else if status?.state === 'stopped' || ['loginFailed', 'terminalNeeded'].includes(status?.error?.code ?? '')}
  {#if status}<StatusBanner context={target.context} part="usage" {status} onresume={usage.resume} />{/if}
{:else if status?.error}
  <SetupHelp context={target.context} error={status.error} {configFile} hasCharts={!!charts} onretry={usage.resume} />
{/if}
<!-- svelte-ignore a11y_no_noninteractive_tabindex (it scrolls by keyboard) -->
<div class="sheet stack" tabindex="0">
  <div class="bar wrap">
    {#if !shell.timeRange}
      <select aria-label="Range" bind:value={chosenSeconds}>
        {#each Object.entries(SECONDS) as [name, seconds] (name)}<option value={seconds}>Last {name}</option>{/each}
      </select>
    {/if}
    {#if containers.length > 1}
      <select aria-label="Container" bind:value={container}>
        <option value="">All containers</option>
        {#each containers as name (name)}<option>{name}</option>{/each}
      </select>
    {/if}
    <span class="grow muted" role="status">
      {#if charts}Drag across a chart to limit logs and events to that time.{:else if !status || status.state === 'starting'}Loading…{/if}
    </span>
  </div>
  {#if charts}
    {#each charts.warnings as warning (warning)}<p class="prose warning">Prometheus warns: {warning}</p>{/each}
    <div class={['charts', { stale: status?.state !== 'live' }]}>
      {#each charts.charts as chart (chart.kind)}<Chart {chart} times={charts.times} {marks} />{/each}
    </div>
    {#if marks.length}
      <section aria-label="Marks">
        <h3>Marks</h3>
        <Capped items={marks} initialCount={5} noun="mark" row={markRow} />
      </section>
    {/if}
    {#if charts.suggestions.length}<Suggestions {target} suggestions={charts.suggestions} />{/if}
    <p class="prose muted">From {charts.source}. Requests and limits are the current ones, for one pod.</p>
  {/if}
</div>

<style>
  .charts {
    display: grid;
    grid-template-columns: repeat(auto-fill, minmax(min(100%, 420px), 1fr));
    gap: var(--s4) var(--s5);
  }
  .stale {
    filter: grayscale(1);
  }
  .mark {
    margin-top: var(--s1);
  }
</style>
