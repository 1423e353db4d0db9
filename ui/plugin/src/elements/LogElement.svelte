<!-- Creates a new log whenever the sources change. -->
<script lang="ts">
  import type { LogSource } from '../api/index.js';
  import LogLoader from '../logs/LogLoader.svelte';
  import type { ElementProps } from './base.js';

  let { sources, emit }: { sources: LogSource[] } & ElementProps = $props();
  const sourcesKey = $derived(JSON.stringify(sources));
</script>

{#key sourcesKey}<LogLoader initialSources={sources} onstatus={(statuses) => emit('kubetend-status', statuses)} />{/key}
