<script lang="ts">
  import { untrack } from 'svelte';
  import { wholeNumber } from './options.js';

  let { initialSeconds, onchange }: { initialSeconds?: number | null; onchange: (seconds?: number) => void } = $props();
  let typed = $state(untrack(() => String(initialSeconds ?? '')));
  const seconds = $derived(wholeNumber(typed));
</script>

<label>
  Grace period
  <input
    size="12"
    inputmode="numeric"
    aria-label="Grace period"
    placeholder="Pod's default"
    aria-invalid={Number.isNaN(seconds)}
    bind:value={typed}
    oninput={() => onchange(seconds)}
  />
  <span class={Number.isNaN(seconds) ? 'bad' : 'muted'}>
    {Number.isNaN(seconds) ? 'Enter a number of seconds' : 'seconds'}
  </span>
</label>
