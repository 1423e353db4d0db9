<!-- A context's login plugin, run once on a terminal. -->
<script lang="ts">
  import { onMount, untrack } from 'svelte';
  import { openLogin, type Status, type StopReason } from '../api/index.js';
  import type { ElementProps } from '../elements/base.js';
  import { single } from '../shared/clicks.js';
  import ContextName from '../shared/ContextName.svelte';
  import { live } from '../shared/live.svelte.js';
  import { followRenames } from '../shared/renames.svelte.js';
  import Slot from '../shared/Slot.svelte';
  import Banner from '../shared/Banner.svelte';
  import { Session, emitSessionEvents } from './session.svelte.js';
  import type { Controls } from './controls.js';
  import { Screen } from './screen.js';

  const HIDE_CURSOR = '\x1b[?25l';
  const SHOW_CURSOR = '\x1b[?25h';
  const props: { context: string } & ElementProps<Controls> = $props();
  const { context: initialContext, emit, expose } = untrack(() => props);
  const screen = new Screen();
  const currentId = followRenames();
  const context = $derived(currentId(initialContext));
  let element: HTMLElement;
  let session = $state.raw<Session<{ context: string }>>();

  onMount(() => {
    const unmount = screen.mount(element);
    session = new Session(screen, { context }, openLogin);
    return () => {
      session?.close();
      session = undefined;
      unmount();
    };
  });

  emitSessionEvents(() => session, emit);
  expose({ reconnect: restart });

  $effect(() => void screen.write(session?.hasEnded ? HIDE_CURSOR : SHOW_CURSOR));

  function endedBanner({ error, stopReason, renamedTo }: Partial<Status>) {
    const name = live.labelOf(context);
    if (error && error.code !== 'stopped')
      return { tone: 'bad', headline: `The login to ${name} failed`, detail: error.message };
    const reasons: Partial<Record<StopReason, string>> = {
      contextRemoved: `Its context was ${renamedTo ? 'renamed' : 'removed'}.`,
      contextChanged: 'Its context has changed in the kubeconfig.',
    };
    return { tone: 'done', headline: `The login to ${name} was stopped`, detail: reasons[stopReason ?? 'user'] ?? '' };
  }

  async function restart() {
    await screen.resetModes();
    // The component may have been unmounted during the await.
    if (!session) return;
    session.close();
    session = new Session(screen, { context }, openLogin);
    screen.terminal.focus();
  }
</script>

{#if session?.progress.exitCode === 0}
  <Banner tone="good" headline="Logged in to {live.labelOf(context)}" detail="" />
{:else if session?.hasEnded}
  <Banner {...endedBanner(session.progress.status)}>
    {#if live.byId.get(context)?.terminalLogin}<button onclick={single(restart)}>Try again</button>{/if}
  </Banner>
{:else}
  <div class="tools bar">
    <span class="muted lead">What you type goes to the login plugin of</span>
    <ContextName id={context} />
    <span class="grow"></span>
    <Slot name="tools" />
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
