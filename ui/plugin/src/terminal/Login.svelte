<!-- A context's login plugin, run once on a terminal. It closes itself when that has given a credential. -->
<script lang="ts">
  import { onMount, untrack } from 'svelte';
  import { openLogin, type Status, type StopReason } from 'tauri-plugin-kubetend-api';
  import { single } from 'tauri-plugin-kubetend-api/parts/shared/clicks.js';
  import ContextName from 'tauri-plugin-kubetend-api/parts/shared/ContextName.svelte';
  import { live } from 'tauri-plugin-kubetend-api/parts/shared/live.svelte.js';
  import Strip from 'tauri-plugin-kubetend-api/parts/shared/Strip.svelte';
  import { focus } from '../shell/focus.js';
  import type { LoginPanel } from '../state/dock.svelte.js';
  import { notices } from '../state/notices.svelte.js';
  import { getWorkspace } from '../state/workspace.svelte.js';
  import { Call } from 'tauri-plugin-kubetend-api/parts/terminal/call.svelte.js';
  import { Screen } from 'tauri-plugin-kubetend-api/parts/terminal/screen.js';

  const [HIDE_CURSOR, SHOW_CURSOR] = ['\x1b[?25l', '\x1b[?25h'];
  let { panel }: { panel: LoginPanel } = $props();
  const [{ dock }, screen] = [getWorkspace(), new Screen()];
  let element: HTMLElement;
  let call = $state.raw<Call<{ context: string }>>();

  onMount(() => {
    const unmount = screen.mount(element);
    return () => {
      call?.hangUp();
      unmount();
    };
  });

  $effect(() => {
    void panel.asked;
    untrack(() => (!call || call.hasEnded ? run() : screen.terminal.focus()));
  });

  $effect(() => {
    if (dock.shows(panel)) untrack(() => screen.terminal.focus());
  });

  $effect(() => {
    if (call?.progress.exitCode !== 0) return;
    untrack(() => {
      notices.tell(`Logged in to ${live.name(panel.context)}`);
      const wasShown = dock.shows(panel);
      dock.close(panel);
      if (wasShown) focus('table');
    });
  });

  $effect(() => void screen.write(call?.hasEnded ? HIDE_CURSOR : SHOW_CURSOR));

  function ending({ error, stopReason, renamedTo }: Partial<Status>) {
    const name = live.name(panel.context);
    if (error && error.code !== 'stopped')
      return { tone: 'bad', headline: `The login to ${name} failed`, detail: error.message };
    const reasons: Partial<Record<StopReason, string>> = {
      contextRemoved: `Its context was ${renamedTo ? 'renamed' : 'removed'}.`,
      contextChanged: 'Its context has changed in the kubeconfig.',
    };
    return { tone: 'done', headline: `The login to ${name} was stopped`, detail: reasons[stopReason ?? 'user'] ?? '' };
  }

  async function run() {
    call?.hangUp();
    await screen.startAnew();
    call = new Call(screen, { context: panel.context }, openLogin);
    screen.terminal.focus();
  }
</script>

{#if call?.hasEnded && call.progress.exitCode !== 0}
  <Strip {...ending(call.progress.status)}>
    {#if live.byId.get(panel.context)?.terminalLogin}<button onclick={single(run)}>Try again</button>{/if}
  </Strip>
{:else}
  <div class="tools bar">
    <span class="muted lead">What you type goes to the login plugin of</span>
    <ContextName id={panel.context} />
    <span class="grow"></span>
    <button onclick={single(() => dock.close(panel))}>Cancel</button>
  </div>
{/if}
<div class="terminal-screen"><div bind:this={element}></div></div>

<style>
  .tools.bar {
    padding-block: var(--s1);
  }
  .lead {
    flex: none;
  }
</style>
