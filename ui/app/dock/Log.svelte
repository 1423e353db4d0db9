<script lang="ts">
  import { untrack } from 'svelte';
  import type { LogSource } from 'tauri-plugin-kubetend-api';
  import 'tauri-plugin-kubetend-api/log';

  const props: { sources: LogSource[] } = $props();
  // It follows a rename itself, and other sources would empty it.
  const sources = untrack(() => props.sources);
</script>

<kubetend-log {sources} offers="login"></kubetend-log>
