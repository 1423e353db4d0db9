<!-- The start of a list that may be long, and a link to more of it. -->
<script lang="ts" generics="Item">
  import type { Snippet } from 'svelte';
  import { count } from 'tauri-plugin-kubetend-api/svelte';

  const STEP = 200;
  let { items, initialCount, noun, row }: { items: Item[]; initialCount: number; noun: string; row: Snippet<[Item]> } =
    $props();
  let more = $state(0);
  const shown = $derived(items.slice(0, initialCount + more));
</script>

{#each shown as item, index (index)}{@render row(item)}{/each}
{#if shown.length < items.length}
  <p>
    <button type="button" class="link" onclick={() => (more += STEP)}>
      {count(items.length - shown.length, `more ${noun}`)}
    </button>
  </p>
{/if}
