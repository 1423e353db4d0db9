<script lang="ts">
  import type { Action } from './action.svelte.js';

  let { action }: { action: Action } = $props();
</script>

{#if action.error}
  <p class="outcome bad" role="alert">{action.error}</p>
{:else if action.result}
  <p class="outcome good" role="status">{action.result}</p>
{/if}
