<!-- A name on a line of its own. One that is too long is cut in the middle, and its whole text can still be selected. -->
<script lang="ts">
  import ObjectName from '../dock/ObjectName.svelte';

  let { name, maxWidth }: { name: string; maxWidth?: string } = $props();
</script>

<span title={name} style:max-width={maxWidth}><ObjectName {name} /></span>

<style>
  span {
    display: block;
    overflow: hidden;
    white-space: nowrap;
  }
</style>
