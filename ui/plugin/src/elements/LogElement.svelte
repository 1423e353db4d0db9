<!-- Makes a new log for each set of sources. -->
<script lang="ts">
  import type { LogSource } from '../api/index.js';
  import Sources from '../logs/Sources.svelte';
  import type { Link } from './base.js';

  let { sources, emit }: { sources: LogSource[] } & Link = $props();
  const asked = $derived(JSON.stringify(sources));
</script>

{#key asked}<Sources first={sources} onstatus={(statuses) => emit('kubetend-status', statuses)} />{/key}
