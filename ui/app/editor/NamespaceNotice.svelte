<!-- Warns that objects go to the context's namespace, where the user might expect the table's. -->
<script lang="ts">
  import { Banner, count } from 'tauri-plugin-kubetend-api/svelte';
  import type { NamespaceMismatch } from './namespaces.js';

  let {
    found,
    viewed,
    onchoose,
  }: { found: NamespaceMismatch[]; viewed: string[]; onchoose: (namespace: string) => void } = $props();
  const objects = $derived(found.reduce((sum, { objects }) => sum + objects, 0));
  const namespaces = $derived([...new Set(found.map(({ namespace }) => namespace))].join(', '));
  // An apply to one namespace refuses an object that names another.
  const choices = $derived(new Set([...viewed, ...found.flatMap(({ named }) => named)]));
  const offered = $derived(choices.size === 1 ? viewed[0] : undefined);
</script>

<Banner
  tone="warning"
  headline="{count(objects, 'object')} would go to the namespace {namespaces}, but the table shows {viewed.join(', ')}"
  detail="An object that names no namespace goes to the context's namespace, as with kubectl."
>
  {#if offered}<button type="button" onclick={() => onchoose(offered)}>Use {offered}</button>{/if}
</Banner>
