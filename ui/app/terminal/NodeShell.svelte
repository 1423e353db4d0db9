<script lang="ts">
  import { untrack } from 'svelte';
  import 'tauri-plugin-kubetend-api/terminal';
  import type { KubetendTerminal } from 'tauri-plugin-kubetend-api/terminal';
  import ObjectPath from '../shell/ObjectPath.svelte';
  import type { NodeShellPanel } from '../state/dock.svelte.js';
  import { getWorkspace } from '../state/workspace.svelte.js';
  import { focusWhenShown } from './panel.svelte.js';

  let { panel }: { panel: NodeShellPanel } = $props();
  const { dock } = getWorkspace();
  // These are read once, since a new context would open a new shell.
  const { context, namespace, name } = untrack(() => panel.pod);
  let terminal: KubetendTerminal;

  focusWhenShown(
    dock,
    () => panel,
    () => terminal,
  );
</script>

<kubetend-terminal
  bind:this={terminal}
  {context}
  {namespace}
  pod={name}
  node-shell
  onkubetend-status={({ detail }) => (panel.hasEnded = detail[0]?.status.state === 'stopped')}
>
  <div slot="title" class="bar">
    <ObjectPath context={panel.pod.context} namespace="" name={panel.node} />
    <span class="tag warning">root on the node</span>
  </div>
</kubetend-terminal>

<style>
  div {
    min-width: 0;
  }
</style>
