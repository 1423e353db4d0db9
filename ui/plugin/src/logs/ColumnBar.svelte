<!-- Chooses the JSON fields that are shown as columns, and lists the filters on fields. -->
<script lang="ts">
  import type { Columns } from './columns.svelte.js';

  let { columns }: { columns: Columns } = $props();
</script>

<div class="tools bar wrap" role="group" aria-label="Columns">
  {#each columns.names as name (name)}
    <label>
      <input type="checkbox" value={name} bind:group={columns.ticked} />
      {name}
    </label>
  {/each}
  <span class="grow"></span>
  {#each columns.filters as [name, value] (name)}
    <button class="small" title="Stop filtering by {name}" onclick={() => columns.removeFilter(name)}>
      <span class="clip">{name} = {value}</span> ×
    </button>
  {:else}
    <span class="muted">{columns.shown.length ? 'Click a value to filter by it.' : 'Tick the fields to show.'}</span>
  {/each}
</div>

<style>
  .tools.bar {
    gap: 0 var(--s3);
    max-height: 5em;
    padding-block: 0 var(--s1);
    overflow: auto;
  }
  .clip {
    max-width: 30ch;
  }
</style>
