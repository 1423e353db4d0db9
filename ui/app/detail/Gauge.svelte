<!-- CPU or memory: a bar up to the limit with a mark at the request, and a sparkline of the latest samples. -->
<script lang="ts">
  import type { Gauge } from 'tauri-plugin-kubetend-api';
  import Meter from './Meter.svelte';

  const WIDTH = 72;
  const HEIGHT = 28;
  const NEARLY_FULL = 0.9;
  let { gauge, isNode }: { gauge: Gauge; isNode: boolean } = $props();
  const { name, text, samples, used, requested, ceiling } = $derived(gauge);
  /** Without metrics, only a node has a bar, for what is requested. A pod's would read as its usage. */
  const amount = $derived(used ?? (isNode ? requested : null));
  const maxValue = $derived(Math.max(ceiling ?? 0, ...samples) || 1);
  const y = (value: number) => HEIGHT - 1 - (value / maxValue) * (HEIGHT - 2);
  const points = $derived(
    samples.map((value, index) => `${(index / (samples.length - 1)) * WIDTH},${y(value)}`).join(' '),
  );
</script>

<dt>{name}</dt>
<dd class="bar">
  <div class="grow">
    <p class="prose">{text}</p>
    {#if amount !== null && ceiling}
      <Meter
        label={name}
        ratio={amount / ceiling}
        marker={used !== null && requested ? requested / ceiling : undefined}
        tone={used !== null && used / ceiling > NEARLY_FULL ? 'warning' : undefined}
      />
    {/if}
  </div>
  {#if samples.length > 1}
    <svg width={WIDTH} height={HEIGHT} role="img" aria-label="{name} since this was opened">
      {#if ceiling}<line x1="0" x2={WIDTH} y1={y(ceiling)} y2={y(ceiling)} />{/if}
      <polyline {points} />
    </svg>
  {/if}
</dd>

<style>
  svg {
    flex: none;
    background: var(--surface);
    fill: none;
  }
  line {
    stroke: var(--muted);
    stroke-dasharray: 2 2;
  }
  polyline {
    stroke: var(--accent);
    stroke-width: 1.5;
  }
</style>
