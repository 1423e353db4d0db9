<!-- A native `slot` for a custom element's children. Svelte would treat a plain `slot` tag as one of its own slots. -->
<script lang="ts">
  import type { Snippet } from 'svelte';

  let { name, children }: { name?: string; children?: Snippet } = $props();
</script>

<svelte:element this={'slot'} {name}>{@render children?.()}</svelte:element>
