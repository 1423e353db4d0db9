<!-- A name that gives way in its middle: its start tells the workload, and its end the pod. -->
<script lang="ts">
  import { widthOf } from 'tauri-plugin-kubetend-api/parts/shared/measure.js';

  const KEPT = 6;
  let { name }: { name: string } = $props();
  const cut = $derived(name.length > 2 * KEPT ? name.length - KEPT : name.length);
</script>

<span class="clip" style:max-width="calc(100% - {widthOf(name.slice(cut)) - 2}px)">
  {name.slice(0, cut)}
</span>{name.slice(cut)}

<style>
  span {
    display: inline-block;
    vertical-align: top;
  }
</style>
