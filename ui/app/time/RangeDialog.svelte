<script lang="ts">
  import { Dialog, type TimeRange } from 'tauri-plugin-kubetend-api/svelte';
  import { shell } from '../state/shell.svelte.js';
  import RangeFields from './RangeFields.svelte';

  let { onclose }: { onclose: () => void } = $props();
  let range = $state.raw<TimeRange>();

  function choose(chosen?: TimeRange) {
    shell.timeRange = chosen;
    onclose();
  }
</script>

<Dialog label="Time range" {onclose} wide>
  <form class="stack" onsubmit={(event) => (event.preventDefault(), choose(range))}>
    <h2>Time range</h2>
    <p class="prose muted">Logs, events, What changed and charts show only this range, until you clear it.</p>
    <RangeFields onchange={(edited) => (range = edited)} />
    <div class="bar">
      <button type="button" disabled={!shell.timeRange} onclick={() => choose()}>Clear the range</button>
      <span class="grow"></span>
      <button type="button" onclick={onclose}>Cancel</button>
      <button class="primary" disabled={!range}>Show this range</button>
    </div>
  </form>
</Dialog>
