<!-- The user's shell, or one of their actions. A shell's panel closes when it exits with 0, as a terminal's tab does. -->
<script lang="ts">
  import { untrack } from 'svelte';
  import { live } from 'tauri-plugin-kubetend-api/svelte';
  import 'tauri-plugin-kubetend-api/terminal';
  import type { KubetendTerminal } from 'tauri-plugin-kubetend-api/terminal';
  import ObjectPath from '../shell/ObjectPath.svelte';
  import type { LocalPanel } from '../state/dock.svelte.js';
  import { notices } from '../state/notices.svelte.js';
  import { getWorkspace } from '../state/workspace.svelte.js';
  import { closeEnded, focusWhenShown } from './panel.svelte.js';

  let { panel }: { panel: LocalPanel } = $props();
  const { dock } = getWorkspace();
  // These are read once. The terminal follows a rename itself, and a new context would start the program again.
  const { context, action } = untrack(() => panel);
  const namespace = untrack(() => panel.namespace || live.byId.get(context)?.namespace || 'default');
  let terminal: KubetendTerminal;

  focusWhenShown(
    dock,
    () => panel,
    () => terminal,
  );

  function onExit(exitCode: number) {
    if (exitCode !== 0 || (action && !action.closesOnSuccess)) return;
    if (action) notices.show(`Done: ${panel.title}`);
    closeEnded(dock, panel);
  }
</script>

<kubetend-terminal
  bind:this={terminal}
  action={action?.call}
  {context}
  {namespace}
  local
  offers="login"
  onkubetend-status={({ detail }) => (panel.hasEnded = detail[0]?.status.state === 'stopped')}
  onkubetend-exit={({ detail }) => onExit(detail.exitCode)}
>
  <div slot="title"><ObjectPath context={panel.context} {namespace} /></div>
  <span slot="tools" class="muted">F6 leaves it</span>
</kubetend-terminal>

<style>
  div {
    min-width: 0;
  }
  span {
    flex: none;
  }
  @media (width < 1100px) {
    span {
      display: none;
    }
  }
</style>
