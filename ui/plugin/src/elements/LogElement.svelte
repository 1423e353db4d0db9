<script lang="ts">
  import type { LogSource } from '../api/index.js';
  import Log from '../logs/Log.svelte';
  import type { Emit } from './base.js';
  import { report } from './report.svelte.js';

  let { sources, emit }: { sources: LogSource[]; emit: Emit } = $props();
  const asked = $derived(JSON.stringify(sources));
  let log = $state<Log>();

  report(
    () => log?.statuses(),
    (statuses) => emit('kubetend-status', statuses),
  );
</script>

{#key asked}<Log bind:this={log} {sources} title={sources[0]?.target?.split('/').at(-1) ?? 'pods'} />{/key}
