<script lang="ts">
  import { untrack } from 'svelte';
  import type { UnfinishedDrain } from 'tauri-plugin-kubetend-api';
  import Grace from './Grace.svelte';
  import type { Options } from './options.js';

  let { continued, onchange }: Pick<Options, 'onchange'> & { continued?: UnfinishedDrain } = $props();
  const initial = untrack(() => continued);
  let force = $state(initial?.force ?? false);
  let deleteEmptyDirData = $state(initial?.deleteEmptyDirData ?? false);
  let gracePeriod = $state(initial?.gracePeriod ?? undefined);

  $effect(() => onchange(Number.isNaN(gracePeriod) ? undefined : { force, deleteEmptyDirData, gracePeriod }));
</script>

<Grace initialSeconds={initial?.gracePeriod} onchange={(seconds) => (gracePeriod = seconds)} />
<label>
  <input type="checkbox" bind:checked={force} />Evict pods without a controller too; nothing will replace them
</label>
<label>
  <input type="checkbox" bind:checked={deleteEmptyDirData} />Evict pods with an emptyDir too; its data is lost
</label>
