<!-- One usage reading, with a sparkline of its latest samples. -->
<script lang="ts">
  import type { Gauge } from 'tauri-plugin-kubetend-api';

  const WIDTH = 72;
  const HEIGHT = 20;
  let { gauge }: { gauge: Gauge } = $props();
  const { name, text, samples, ceiling } = $derived(gauge);
  const maxValue = $derived(Math.max(ceiling ?? 0, ...samples) || 1);
  const y = (value: number) => HEIGHT - 1 - (value / maxValue) * (HEIGHT - 2);
  // A single sample is drawn as a horizontal line.
  const readings = $derived(samples.length === 1 ? [...samples, ...samples] : samples);
  const points = $derived(
    readings.map((value, index) => `${(index / (readings.length - 1)) * WIDTH},${y(value)}`).join(' '),
  );
</script>

<div class="bar">
  <span class="name muted">{name}</span>
  <span class="grow prose">{text.replaceAll(' · ', '\n')}</span>
  {#if samples.length}
    <svg width={WIDTH} height={HEIGHT} role="img" aria-label="{name} since this was opened">
      {#if ceiling}<line x1="0" x2={WIDTH} y1={y(ceiling)} y2={y(ceiling)} />{/if}
      <polyline {points} />
    </svg>
  {/if}
</div>

<style>
  .bar {
    align-items: flex-start;
  }
  .name {
    flex: none;
    width: 96px;
  }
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
