<script lang="ts">
  import { number } from 'tauri-plugin-kubetend-api/svelte';
  import { toneOf } from '../lib/verdict.js';
  import type { Counts } from './counts.js';

  /** `counts` is undefined if the objects could not be read. */
  let { counts, unknownText }: { counts?: Counts; unknownText: string } = $props();
</script>

<span class="bar wrap">
  {#each counts ?? [] as [verdict, amount] (verdict)}
    <span class="state {toneOf(verdict)}">{number(amount)} {verdict}</span>
  {:else}
    <span class="muted">{counts ? 'None' : unknownText}</span>
  {/each}
</span>

<style>
  .bar {
    gap: 0 var(--s3);
  }
</style>
