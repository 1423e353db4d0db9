<!-- One pod's log, once it is known which containers the pod has. -->
<script lang="ts">
  import type { LogSource, RowId } from '../api/index.js';
  import Banner from '../shared/Banner.svelte';
  import Strip from '../shared/Strip.svelte';
  import { watchObject } from '../shared/object.svelte.js';
  import Log from './Log.svelte';

  let { id, sources }: { id: RowId; sources: LogSource[] } = $props();
  const { watch, last } = watchObject('dock', 'pods', () => id);
  const pod = $derived(last());
</script>

{#if pod}
  <Log {sources} title={id.name} {pod} />
{:else if watch.status.state === 'live'}
  <Strip tone="done" headline="The pod {id.name} is gone" detail="" />
{:else}
  <Banner context={id.context} status={watch.status} onresume={watch.resume} />
{/if}
