<!-- A root shell on a node. It cannot reconnect, because its debug pod is deleted when it ends. -->
<script lang="ts">
  import { untrack } from 'svelte';
  import { openNodeShell, type TerminalRequest } from '../api/index.js';
  import type { ElementProps } from '../elements/base.js';
  import Banner from '../shared/Banner.svelte';
  import ContextName from '../shared/ContextName.svelte';
  import Slot from '../shared/Slot.svelte';
  import State from '../shared/State.svelte';
  import type { Controls } from './controls.js';
  import { MountedSession } from './mounted-session.svelte.js';
  import Search from './Search.svelte';
  import { Session } from './session.svelte.js';

  const props: { request: TerminalRequest } & ElementProps<Controls> = $props();
  const { request, emit } = untrack(() => props);
  let search: Search;
  const mounted = new MountedSession(
    (screen) => new Session(screen, request, openNodeShell),
    emit,
    () => search.focus(),
  );
  const { screen, session } = $derived(mounted);

  function endedBanner({ exitCode, status }: Session['progress']) {
    const detail = `Kubetend deletes the debug pod ${request.pod}.`;
    if (exitCode !== null) return { tone: 'done', headline: `The shell exited with code ${exitCode}`, detail };
    if (status.error)
      return { tone: 'bad', headline: 'The node shell failed', detail: `${status.error.message}. ${detail}` };
    const headline =
      status.stopReason === 'user'
        ? 'You stopped this terminal'
        : 'The context was removed or changed, or the connection was cut';
    return { tone: 'done', headline, detail };
  }
</script>

<div class="tools bar">
  <Slot name="title"><ContextName id={request.context} /></Slot>
  <span class="grow"></span>
  <Search bind:this={search} {screen} />
  <Slot name="tools" />
  {#if session}<State status={session.progress.status} />{/if}
</div>
{#if session?.hasEnded}
  <Banner {...endedBanner(session.progress)} />
{:else if session?.progress.status.state === 'starting'}
  <Banner tone="done" headline="Waiting for the debug pod to start" detail="" />
{/if}
<div class="terminal-screen"><div bind:this={mounted.element}></div></div>

<style>
  .tools.bar {
    padding-block: var(--s1);
  }
</style>
