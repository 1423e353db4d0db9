<!-- Runs a context's login in a terminal. The panel closes itself when the login has produced a credential. -->
<script lang="ts">
  import { untrack } from 'svelte';
  import { live } from 'tauri-plugin-kubetend-api/svelte';
  import { single } from '../lib/clicks.js';
  import 'tauri-plugin-kubetend-api/terminal';
  import type { KubetendTerminal } from 'tauri-plugin-kubetend-api/terminal';
  import type { LoginPanel } from '../state/dock.svelte.js';
  import { notices } from '../state/notices.svelte.js';
  import { getWorkspace } from '../state/workspace.svelte.js';
  import { closeEnded, focusWhenShown } from './panel.svelte.js';

  let { panel }: { panel: LoginPanel } = $props();
  const { dock } = getWorkspace();
  // The context is read once. The terminal follows a rename itself, and a new context would run the login again.
  const context = untrack(() => panel.context);
  let terminal: KubetendTerminal;
  let hasEnded = false;

  $effect(() => {
    void panel.requestCount;
    untrack(() => (hasEnded ? terminal.reconnect() : terminal.focus()));
  });

  focusWhenShown(
    dock,
    () => panel,
    () => terminal,
  );

  function finish() {
    notices.show(`Logged in to ${live.labelOf(panel.context)}`);
    closeEnded(dock, panel);
  }
</script>

<kubetend-terminal
  bind:this={terminal}
  {context}
  login
  onkubetend-status={({ detail }) => (hasEnded = detail[0]?.status.state === 'stopped')}
  onkubetend-exit={({ detail }) => detail.exitCode === 0 && finish()}
>
  <button slot="tools" onclick={single(() => dock.close(panel))}>Cancel</button>
</kubetend-terminal>
