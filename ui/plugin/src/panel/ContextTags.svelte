<!-- Tags a context as current or as production, which the user should know before changing it. -->
<script lang="ts">
  import { live } from '../shared/live.svelte.js';

  let { id }: { id: string } = $props();
</script>

{#if id === live.list.currentContext}<span class="tag muted">current</span>{/if}
{#if live.byId.get(id)?.production}<span class="tag bad">Production</span>{/if}
