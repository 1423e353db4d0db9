<!-- Truncates a name in the middle, because its start identifies the workload and its end identifies the pod. -->
<script lang="ts">
  import { widthOf } from 'tauri-plugin-kubetend-api/svelte';

  const SUFFIX_LENGTH = 6;
  let { name }: { name: string } = $props();
  const suffixStart = $derived(name.length > 2 * SUFFIX_LENGTH ? name.length - SUFFIX_LENGTH : name.length);
</script>

<span class="clip" style:max-width="calc(100% - {widthOf(name.slice(suffixStart)) - 2}px)">
  {name.slice(0, suffixStart)}
</span>{name.slice(suffixStart)}

<style>
  span {
    display: inline-block;
    vertical-align: top;
  }
</style>
