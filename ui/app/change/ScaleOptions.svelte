<script lang="ts">
  import { tick, untrack } from 'svelte';
  import { text, watchObject } from 'tauri-plugin-kubetend-api/svelte';
  import { wholeNumber, type Options } from './options.js';

  let { resource, row, onchange }: Options = $props();
  const { object } = watchObject(
    'change',
    untrack(() => resource),
    () => row,
  );
  let field: HTMLInputElement;
  let typed = $state<string>();
  const replicas = $derived(wholeNumber(typed ?? ''));

  $effect(() => {
    if (typed !== undefined || !object()) return;
    typed = text(object(), 'spec', 'replicas');
    void tick().then(() => field?.select());
  });
  $effect(() => onchange(Number.isInteger(replicas) ? { replicas } : undefined));

  const step = (by: number) => (typed = String(Math.max(0, (replicas || 0) + by)));

  function onkeydown(event: KeyboardEvent) {
    if (event.key !== 'ArrowUp' && event.key !== 'ArrowDown') return;
    event.preventDefault();
    step(event.key === 'ArrowUp' ? 1 : -1);
  }
</script>

<div class="bar">
  <label>
    Replicas
    <input
      bind:this={field}
      size="5"
      inputmode="numeric"
      aria-label="Replicas"
      aria-invalid={Number.isNaN(replicas)}
      bind:value={() => typed ?? '', (text) => (typed = text)}
      {onkeydown}
    />
  </label>
  <button type="button" aria-label="One fewer" onclick={() => step(-1)}>−</button>
  <button type="button" aria-label="One more" onclick={() => step(1)}>+</button>
  {#if Number.isNaN(replicas)}<span class="bad" role="alert">Enter a whole number</span>{/if}
</div>
