<script lang="ts">
  import { untrack } from 'svelte';
  import { live } from 'tauri-plugin-kubetend-api/svelte';
  import 'tauri-plugin-kubetend-api/terminal';
  import type { ElementEvents, KubetendTerminal } from 'tauri-plugin-kubetend-api/terminal';
  import ObjectPath from '../shell/ObjectPath.svelte';
  import { ShellPanel } from '../state/dock.svelte.js';
  import { shell } from '../state/shell.svelte.js';
  import { getWorkspace } from '../state/workspace.svelte.js';
  import { focusWhenShown } from './panel.svelte.js';
  import DebugDialog from './DebugDialog.svelte';

  let { panel }: { panel: ShellPanel } = $props();
  const { dock } = getWorkspace();
  // These are read once. The terminal follows a rename itself, and a new context would open a new shell.
  const { context, namespace, name, container, attach } = untrack(() => ({ ...panel.pod, ...panel.initialOptions }));
  let terminal = $state.raw<KubetendTerminal>();
  let debugTarget = $state.raw<ElementEvents['kubetend-debug']>();
  /** The pod that Reconnect would connect to, with its context's current id. */
  const id = $derived({ context: terminal?.request?.context ?? context, namespace, name });

  focusWhenShown(
    dock,
    () => panel,
    () => terminal,
  );

  /** Opens another container in a new panel while this shell is running, so that the shell is not lost. */
  function chooseContainer(event: CustomEvent<string>) {
    if (panel.hasEnded) return;
    event.preventDefault();
    dock.show(new ShellPanel(id, { container: event.detail, attach }));
  }

  function openFiles() {
    shell.openObjectDialog('files', { resource: 'pods', id, container: terminal?.request?.container ?? undefined });
  }
</script>

<kubetend-terminal
  bind:this={terminal}
  {context}
  {namespace}
  pod={name}
  {container}
  attach={attach ? '' : undefined}
  offers="debug"
  onkubetend-status={({ detail }) => (panel.hasEnded = detail[0]?.status.state === 'stopped')}
  onkubetend-container={chooseContainer}
  onkubetend-debug={({ detail }) => (debugTarget = detail)}
>
  <div slot="title"><ObjectPath context={id.context} {namespace} /></div>
  {#if live.isPermitted('copy_from_pod')}
    <button slot="tools" disabled={!live.byId.has(id.context)} onclick={openFiles}>Files…</button>
  {/if}
</kubetend-terminal>
{#if debugTarget}
  <DebugDialog
    {id}
    uid={debugTarget.uid}
    container={debugTarget.container}
    onadded={(container) => terminal?.reconnect({ container, attach: true })}
    onclose={() => (debugTarget = undefined)}
  />
{/if}

<style>
  div {
    min-width: 0;
  }
</style>
