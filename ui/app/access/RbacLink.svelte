<!-- A link to a role or a binding. It closes the dialog. -->
<script lang="ts">
  import type { Target } from 'tauri-plugin-kubetend-api';
  import { shell } from '../state/shell.svelte.js';
  import { getWorkspace } from '../state/workspace.svelte.js';

  let { target }: { target: Target } = $props();
  const workspace = getWorkspace();
  const kind = $derived(
    `${target.namespace ? '' : 'Cluster'}Role${target.resource.includes('bindings') ? 'Binding' : ''}`,
  );

  function open(event: MouseEvent) {
    workspace.tabFor(event).openLink(target);
    shell.dialog = undefined;
  }
</script>

<span class="prose">
  <span class="muted">{kind}</span> <button type="button" class="link" onclick={open}>{target.name}</button>
</span>

<style>
  .link {
    display: inline;
    text-align: left;
    white-space: normal;
  }
</style>
