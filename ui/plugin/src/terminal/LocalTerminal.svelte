<!-- The user's shell, or one of their actions, on this computer. Its bar has the name and the colour of the lent context. -->
<script lang="ts">
  import { untrack } from 'svelte';
  import { openLocalTerminal, setLock, type LocalTerminalRequest, type Status } from '../api/index.js';
  import type { ElementProps } from '../elements/base.js';
  import Banner from '../shared/Banner.svelte';
  import ContextName from '../shared/ContextName.svelte';
  import { unlockLabel } from '../shared/format.js';
  import { live } from '../shared/live.svelte.js';
  import { lockIn } from '../shared/production.js';
  import { followRenames } from '../shared/renames.svelte.js';
  import Slot from '../shared/Slot.svelte';
  import type { Controls } from './controls.js';
  import { MountedSession } from './mounted-session.svelte.js';
  import Search from './Search.svelte';
  import { Session } from './session.svelte.js';

  const props: { request: LocalTerminalRequest } & ElementProps<Controls> = $props();
  const { request, emit, expose } = untrack(() => props);
  const currentId = followRenames();
  const context = $derived(currentId(request.context));
  let search: Search;
  const mounted = new MountedSession(
    (screen) => new Session(screen, { ...request, context }, openLocalTerminal),
    emit,
    () => search.focus(),
  );
  const { screen, session } = $derived(mounted);
  const loan = $derived(session?.progress.loan);
  const isLent = $derived(!session?.hasEnded && loan?.state !== 'stopped');
  const info = $derived(live.byId.get(context));
  // It is read once, since the loan's kubeconfig keeps the namespace that it was given.
  const namespace = untrack(() => request.namespace || info?.namespace || 'default');
  const lock = $derived(info && lockIn(info, namespace));
  const what = request.action ? 'The command' : 'The shell';

  expose({ reconnect: () => mounted.restart() });

  function whyLoanEnded({ stopReason }: Status): string {
    const name = live.labelOf(context);
    if (stopReason === 'contextRemoved')
      return info ? `${name} was removed and added again` : live.missingReason(context);
    if (stopReason === 'contextChanged') return `${name} now leads to another cluster`;
    return `You stopped this terminal's loan of ${name}`;
  }
</script>

{#snippet restartButton()}
  <!-- An action is run again from its object, which asks first if it must. -->
  {#if info && !request.action}<button onclick={() => mounted.restart()}>
      {session?.hasEnded ? 'Start a new shell' : 'End it and start a new shell'}
    </button>{/if}
{/snippet}

<div class="tools bar" data-colour={isLent ? info?.mark.colour : undefined}>
  <Slot name="title">
    <ContextName id={context} />
    <span class="clip muted">/ {namespace}</span>
  </Slot>
  {#if isLent && lock}
    <span class="tag warning" title="Writes, exec and port forwards are refused">locked: reads only</span>
    {#if lock !== 'readOnly' && live.isPermitted('set_lock')}
      <button class="small" onclick={() => setLock(context, false).catch(screen.host.showError)}>
        {unlockLabel(lock)}
      </button>
    {/if}
  {/if}
  <span class="grow"></span>
  <Search bind:this={search} {screen} />
  <Slot name="tools" />
</div>
{#if session?.hasEnded}
  {const { exitCode, status } = $derived(session.progress)}
  {#if exitCode === null}
    <Banner tone="bad" headline="{what} could not be run" detail={status.error?.message ?? ''}>
      {@render restartButton()}
    </Banner>
  {:else}
    <Banner tone={exitCode ? 'warning' : 'done'} headline="{what} exited with code {exitCode}" detail="">
      {@render restartButton()}
    </Banner>
  {/if}
{:else if loan?.state === 'stopped'}
  <Banner
    tone="warning"
    headline={whyLoanEnded(loan)}
    detail="{what} goes on, but kubectl and Helm reach no cluster from it."
  >
    {@render restartButton()}
  </Banner>
{:else if loan?.error?.code === 'terminalNeeded'}
  <Banner tone="warning" headline="{live.labelOf(context)} needs a login" detail="">
    {#if props.offers.includes('login')}<button onclick={() => emit('kubetend-login', context)}>Log in…</button>{/if}
  </Banner>
{/if}
<div class="terminal-screen"><div bind:this={mounted.element}></div></div>

<style>
  .tools.bar {
    padding-block: var(--s1);
    border-left: 3px solid var(--colour, var(--line));
    background: color-mix(in srgb, var(--colour, var(--bg)) 9%, var(--bg));
  }
  .tag,
  .tools > button {
    flex: none;
  }
</style>
