<script lang="ts">
  import type { Cascade } from 'tauri-plugin-kubetend-api';
  import Grace from './Grace.svelte';
  import type { Options } from './options.js';

  let { hasGrace, onchange }: Pick<Options, 'onchange'> & { hasGrace: boolean } = $props();
  let cascade = $state<Cascade>('background');
  let gracePeriod = $state<number>();

  $effect(() => onchange(Number.isNaN(gracePeriod) ? undefined : { cascade, gracePeriod }));
</script>

<div class="bar wrap">
  <label>
    Dependents
    <select aria-label="Cascade" bind:value={cascade}>
      <option value="background">Delete in the background</option>
      <option value="foreground">Delete first (foreground)</option>
      <option value="orphan">Stays (orphan)</option>
    </select>
  </label>
  {#if hasGrace}<Grace onchange={(seconds) => (gracePeriod = seconds)} />{/if}
</div>

<style>
  .bar {
    column-gap: var(--s5);
  }
</style>
