<!-- A name on a line of its own. One that is too long is cut in the middle, and its whole text can still be selected. -->
<script lang="ts">
  const TAIL_LENGTH = 8;
  let { name, maxWidth }: { name: string; maxWidth?: string } = $props();
  const tailStart = $derived(name.length > 3 * TAIL_LENGTH ? name.length - TAIL_LENGTH : name.length);
</script>

<span class="name" title={name} style:max-width={maxWidth}>
  <span class={['clip', { long: tailStart < name.length }]}>{name.slice(0, tailStart)}</span>{name.slice(tailStart)}
</span>

<style>
  .name {
    display: block;
    overflow: hidden;
    text-decoration: inherit;
    white-space: nowrap;
  }
  .clip {
    display: inline-block;
    max-width: 100%;
    text-decoration: inherit;
    vertical-align: top;
  }
  .long {
    max-width: calc(100% - 5.6em);
  }
</style>
