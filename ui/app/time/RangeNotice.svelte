<!-- Says that a view shows only the window's time range. It draws nothing while there is none. -->
<script lang="ts">
  import { Banner, rangeLabel } from 'tauri-plugin-kubetend-api/svelte';
  import { shell } from '../state/shell.svelte.js';
</script>

{#if shell.timeRange}
  <Banner tone="done" headline="Only {rangeLabel(shell.timeRange)}" detail="">
    <button class="small" onclick={() => (shell.timeRange = undefined)}>Clear the range</button>
  </Banner>
{/if}
