<!-- Creates a new log whenever the sources change. -->
<script lang="ts">
  import type { LogSource } from '../api/index.js';
  import LogLoader from '../logs/LogLoader.svelte';
  import type { TimeRange } from '../shared/time.svelte.js';
  import type { ElementProps } from './base.js';

  let { sources, range, emit }: { sources: LogSource[]; range: TimeRange | null } & ElementProps = $props();
  const sourcesKey = $derived(JSON.stringify(sources));
</script>

{#key sourcesKey}<LogLoader
    initialSources={sources}
    {range}
    onstatus={(statuses) => emit('kubetend-status', statuses)}
  />{/key}
