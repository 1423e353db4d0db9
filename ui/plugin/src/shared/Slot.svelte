<!-- Where an element shows its children. Svelte would take a plain `slot` tag for one of its own. -->
<script lang="ts">
  import type { Snippet } from 'svelte';

  let { name, children }: { name?: string; children?: Snippet } = $props();
</script>

<svelte:element this={'slot'} {name}>{@render children?.()}</svelte:element>
