<!-- Edits a range of time, which is undefined while the fields do not hold one. -->
<script lang="ts">
  import { untrack } from 'svelte';
  import { timestamp, type TimeRange } from 'tauri-plugin-kubetend-api/svelte';
  import { shell } from '../state/shell.svelte.js';
  import { parseTime } from './parse.js';

  const HOURS = { '15 minutes': 0.25, hour: 1, '12 hours': 12, day: 24 };
  let { onchange }: { onchange: (range?: TimeRange) => void } = $props();
  /** It ends at the next whole second, since the fields show no fractions. */
  function last(hours: number): TimeRange {
    const to = Math.ceil(Date.now() / 1000) * 1000;
    return { from: to - hours * 3_600_000, to };
  }
  const asTexts = ({ from, to }: TimeRange) => ({ from: timestamp(from), to: timestamp(to) });
  let texts = $state(asTexts(untrack(() => shell.timeRange) ?? last(1)));
  const range = $derived({ from: parseTime(texts.from), to: parseTime(texts.to) });
  const isValid = $derived(range.from < range.to);

  $effect(() => onchange(isValid ? range : undefined));
</script>

<div class="bar wrap">
  <label class="grow">From <input class="grow" spellcheck="false" bind:value={texts.from} /></label>
  <label class="grow">To <input class="grow" spellcheck="false" bind:value={texts.to} /></label>
</div>
<div class="bar wrap">
  {#each Object.entries(HOURS) as [name, hours] (name)}
    <button type="button" class="small" onclick={() => (texts = asTexts(last(hours)))}>Last {name}</button>
  {/each}
</div>
{#if !isValid}<p class="bad" role="alert">Write both like {timestamp(last(0).to)}, the earlier one first.</p>{/if}
