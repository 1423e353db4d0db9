<!-- A context's login plugin, run once on a terminal. -->
<script lang="ts">
  import { untrack } from 'svelte';
  import { openLogin, type Status, type StopReason } from '../api/index.js';
  import type { ElementProps } from '../elements/base.js';
  import { single } from '../shared/clicks.js';
  import ContextName from '../shared/ContextName.svelte';
  import { live } from '../shared/live.svelte.js';
  import { followRenames } from '../shared/renames.svelte.js';
  import Slot from '../shared/Slot.svelte';
  import Banner from '../shared/Banner.svelte';
  import { MountedSession } from './mounted-session.svelte.js';
  import { Session } from './session.svelte.js';
  import type { Controls } from './controls.js';

  const HIDE_CURSOR = '\x1b[?25l';
  const SHOW_CURSOR = '\x1b[?25h';
  const props: { context: string } & ElementProps<Controls> = $props();
  const { context: initialContext, emit, expose } = untrack(() => props);
  const currentId = followRenames();
  const context = $derived(currentId(initialContext));
  const mounted = new MountedSession((screen) => new Session(screen, { context }, openLogin), emit);
  const { session } = $derived(mounted);
  const restart = () => mounted.restart();

  expose({ reconnect: restart });

  $effect(() => void mounted.screen.write(session?.hasEnded ? HIDE_CURSOR : SHOW_CURSOR));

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
<div class="terminal-screen"><div bind:this={mounted.element}></div></div>

<style>
  .tools.bar {
    padding-block: var(--s1);
  }
  .lead {
    flex: none;
  }
</style>
