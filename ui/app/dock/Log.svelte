<script lang="ts">
  import { untrack } from 'svelte';
  import type { LogSource } from 'tauri-plugin-kubetend-api';
  import 'tauri-plugin-kubetend-api/log';
  import { shell } from '../state/shell.svelte.js';

  const props: { sources: LogSource[] } = $props();
  // The sources are read once. The element follows a context's rename itself, and new sources would clear the log.
  const sources = untrack(() => props.sources);
</script>

<kubetend-log {sources} range={shell.timeRange ?? null} offers="login"></kubetend-log>
