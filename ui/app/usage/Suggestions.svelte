<!-- The requests that would fit a workload's containers, with the figures behind them. -->
<script lang="ts">
  import type { RequestSuggestion, Target } from 'tauri-plugin-kubetend-api';
  import { count, live } from 'tauri-plugin-kubetend-api/svelte';
  import { requiresWritable } from '../actions/changes.js';
  import { shell } from '../state/shell.svelte.js';
  import { CHARTS } from './units.js';

  let { target, suggestions }: { target: Target; suggestions: RequestSuggestion[] } = $props();

  /** In words, since `31m` would read as millicores here. */
  function duration(seconds: number): string {
    const [unit, length] = seconds < 7200 ? ['minute', 60] : seconds < 172_800 ? ['hour', 3600] : ['day', 86_400];
    return count(Math.round(seconds / length), unit);
  }

  function preview({ container, cpu, memory }: RequestSuggestion) {
    const { context, ...object } = target;
    const change = { action: 'setRequests' as const, ...object, requests: { [container]: { cpu, memory } } };
    shell.openPreparedChange({ title: `Set requests: ${target.name}`, verb: 'Set requests', context, change });
  }
</script>

<section class="stack" aria-label="Suggested requests">
  <h3>Suggested requests</h3>
  {#each suggestions as suggestion (suggestion.container)}
    {const { container, usage, cpu, memory, currentCpu, currentMemory, warnings } = $derived(suggestion)}
    <div>
      <div class="bar">
        <strong class="clip">{container}</strong>
        <span class="grow muted">from {duration(usage.secondsWithData)} of data, plus 15%</span>
        {#if live.isPermitted('preview_change') && !requiresWritable()}
          <button class="small" aria-label="Set the requests of {container}…" onclick={() => preview(suggestion)}>
            Set…
          </button>
        {/if}
      </div>
      <p>
        CPU <strong>{cpu}</strong>, now {currentCpu ?? 'none'}.
        <span class="muted">
          The busiest pod stays under {CHARTS.cpu.format(usage.cpuPercentile)} for 95% of the time.
        </span>
      </p>
      <p>
        Memory <strong>{memory}</strong>, now {currentMemory ?? 'none'}.
        <span class="muted">The peak was {CHARTS.memory.format(usage.peakMemory)}.</span>
      </p>
      {#each warnings as warning (warning)}<p class="prose warning">{warning}</p>{/each}
    </div>
  {/each}
</section>
