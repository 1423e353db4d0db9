<!-- A context's login plugin, run once on a terminal. -->
<script lang="ts">
  import { onMount, untrack } from 'svelte';
  import { openLogin, type Status, type StopReason } from '../api/index.js';
  import type { Link } from '../elements/base.js';
  import { single } from '../shared/clicks.js';
  import ContextName from '../shared/ContextName.svelte';
  import { live } from '../shared/live.svelte.js';
  import { followRenames } from '../shared/renames.svelte.js';
  import Slot from '../shared/Slot.svelte';
  import Strip from '../shared/Strip.svelte';
  import { Call, reportOn } from './call.svelte.js';
  import type { Controls } from './controls.js';
  import { Screen } from './screen.js';

  const [HIDE_CURSOR, SHOW_CURSOR] = ['\x1b[?25l', '\x1b[?25h'];
  const props: { context: string } & Link<Controls> = $props();
  const { context: first, emit, expose } = untrack(() => props);
  const [screen, renamed] = [new Screen(), followRenames()];
  const context = $derived(renamed(first));
  let element: HTMLElement;
  let call = $state.raw<Call<{ context: string }>>();

  onMount(() => {
    const unmount = screen.mount(element);
    call = new Call(screen, { context }, openLogin);
    return () => {
      call?.hangUp();
      call = undefined;
      unmount();
    };
  });

  reportOn(() => call, emit);
  expose({ reconnect: run });

  $effect(() => void screen.write(call?.hasEnded ? HIDE_CURSOR : SHOW_CURSOR));

  function ending({ error, stopReason, renamedTo }: Partial<Status>) {
    const name = live.name(context);
    if (error && error.code !== 'stopped')
      return { tone: 'bad', headline: `The login to ${name} failed`, detail: error.message };
    const reasons: Partial<Record<StopReason, string>> = {
      contextRemoved: `Its context was ${renamedTo ? 'renamed' : 'removed'}.`,
      contextChanged: 'Its context has changed in the kubeconfig.',
    };
    return { tone: 'done', headline: `The login to ${name} was stopped`, detail: reasons[stopReason ?? 'user'] ?? '' };
  }

  async function run() {
    await screen.startAnew();
    // It may have left the page meanwhile.
    if (!call) return;
    call.hangUp();
    call = new Call(screen, { context }, openLogin);
    screen.terminal.focus();
  }
</script>

{#if call?.progress.exitCode === 0}
  <Strip tone="good" headline="Logged in to {live.name(context)}" detail="" />
{:else if call?.hasEnded}
  <Strip {...ending(call.progress.status)}>
    {#if live.byId.get(context)?.terminalLogin}<button onclick={single(run)}>Try again</button>{/if}
  </Strip>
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
