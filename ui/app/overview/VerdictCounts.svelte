<script lang="ts">
  import { number } from 'tauri-plugin-kubetend-api/svelte';
  import { toneOf } from '../lib/verdict.js';
  import type { Counts } from './counts.js';

  interface Props {
    /** Undefined if the objects could not be read. */
    counts?: Counts;
    /** Whether the counts leave out a kind that could not be read. */
    isPartial?: boolean;
    unknownText: string;
  }

  let { counts, isPartial = false, unknownText }: Props = $props();
</script>

<span class="bar wrap">
  {#each counts ?? [] as [verdict, amount] (verdict)}
    <span class="state {toneOf(verdict)}">{number(amount)} {verdict}</span>
  {:else}
    <span class="muted">{counts && !isPartial ? 'None' : unknownText}</span>
  {/each}
  {#if isPartial && counts?.length}<span class="muted">others unknown</span>{/if}
</span>

<style>
  .bar {
    gap: 0 var(--s3);
  }
</style>
