<script lang="ts">
  import type { PickPath } from '../elements/panel.js';
  import { getPanel } from './panel-state.svelte.js';

  type Purpose = Parameters<PickPath>[0];
  let { value = $bindable(), label, purposes }: { value: string; label: string; purposes: Purpose[] } = $props();
  const pick = getPanel().host.pickPath;

  function caption(purpose: Purpose) {
    if (purposes.length === 1) return 'Browse…';
    return purpose === 'folder' ? 'Folder…' : 'File…';
  }
</script>

<div class="bar">
  <input class="grow" aria-label={label} placeholder={label} spellcheck="false" bind:value />
  {#if pick}
    {#each purposes as purpose (purpose)}
      <button type="button" onclick={async () => (value = (await pick(purpose)) ?? value)}>{caption(purpose)}</button>
    {/each}
  {/if}
</div>
