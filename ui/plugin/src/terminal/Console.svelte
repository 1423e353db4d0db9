<script lang="ts">
  import { onMount } from 'svelte';
  import { openTerminal, type TerminalRequest } from '../api/index.js';
  import ContextName from '../shared/ContextName.svelte';
  import State from '../shared/State.svelte';
  import { Call } from '../terminal/call.svelte.js';
  import Ending from '../terminal/Ending.svelte';
  import { Screen } from '../terminal/screen.js';
  import type { Emit } from './base.js';
  import { report } from './report.svelte.js';

  let { request, emit }: { request: TerminalRequest; emit: Emit } = $props();
  const screen = new Screen();
  let element: HTMLElement;
  let before: HTMLElement;
  let after: HTMLElement;
  let call = $state.raw<Call>();
  const context = $derived(call?.progress.status.renamedTo ?? call?.request.context ?? request.context);

  onMount(() => {
    const unmount = screen.mount(element);
    call = new Call(screen, request, openTerminal);
    return () => {
      call?.hangUp();
      unmount();
    };
  });

  report(
    () => call && [{ context: call.request.context, status: call.progress.status }],
    (statuses) => emit('kubetend-status', statuses),
  );
  report(
    () => call?.progress.exitCode ?? undefined,
    (exitCode) => emit('kubetend-exit', { exitCode }),
  );

  async function reconnect() {
    await screen.startAnew();
    call?.hangUp();
    call = new Call(screen, { ...request, context }, openTerminal);
    screen.terminal.focus();
  }

  /** Tab is the program's, so F6 leads to where Tab goes on from. */
  function leave(event: KeyboardEvent) {
    if (event.key !== 'F6') return;
    event.preventDefault();
    const edge = event.shiftKey ? before : after;
    // In a shadow root, WebKit goes on only from an element that is in the order of Tab.
    edge.tabIndex = 0;
    edge.addEventListener('blur', () => (edge.tabIndex = -1), { once: true });
    edge.focus();
  }
</script>

<div bind:this={before} class="tools bar edge" tabindex="-1">
  <ContextName id={context} />
  <span class="grow clip muted">
    / {[request.namespace, request.pod, request.container].filter(Boolean).join(' / ')}
  </span>
  {#if call && !call.hasEnded}<span class="muted hint">F6 leaves it</span>{/if}
  {#if call}<State status={call.progress.status} />{/if}
</div>
{#if call?.hasEnded}<Ending {call} {context} onreconnect={reconnect} />{/if}
<div class="terminal-screen" role="presentation" onkeydown={leave}><div bind:this={element}></div></div>
<div bind:this={after} class="edge" tabindex="-1"></div>

<style>
  .tools.bar {
    padding-block: var(--s1);
  }
  .edge {
    outline: none;
  }
  .hint {
    flex: none;
  }
</style>
