<!-- Each request gets a screen of its own, so that no pod's text stands above another's prompt. -->
<script lang="ts">
  import type { TerminalRequest } from '../api/index.js';
  import type { Emit } from './base.js';
  import Console from './Console.svelte';

  let { request, emit }: { request: TerminalRequest; emit: Emit } = $props();
  const asked = $derived(JSON.stringify(request));
</script>

{#key asked}<Console {request} {emit} />{/key}
