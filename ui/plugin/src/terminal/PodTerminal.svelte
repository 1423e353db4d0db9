<!-- A shell or a command in one pod, with its toolbar. -->
<script lang="ts">
  import { untrack } from 'svelte';
  import { openTerminal, type TerminalRequest } from '../api/index.js';
  import type { ElementProps } from '../elements/base.js';
  import ContextName from '../shared/ContextName.svelte';
  import { containerNames, defaultContainer, list, text } from '../shared/fields.js';
  import { live } from '../shared/live.svelte.js';
  import { watchObject } from '../shared/object.svelte.js';
  import { followRenames } from '../shared/renames.svelte.js';
  import Slot from '../shared/Slot.svelte';
  import State from '../shared/State.svelte';
  import { MountedSession } from './mounted-session.svelte.js';
  import { Session } from './session.svelte.js';
  import type { Controls, Process } from './controls.js';
  import EndedBanner from './EndedBanner.svelte';
  import Search from './Search.svelte';

  const props: { request: TerminalRequest } & ElementProps<Controls> = $props();
  const { request: initialRequest, emit, expose } = untrack(() => props);
  const { namespace, pod: podName } = initialRequest;
  const currentId = followRenames();
  const context = $derived(currentId(initialRequest.context));
  const {
    watch,
    object: currentPod,
    last: lastPod,
  } = watchObject('terminal', 'pods', () => ({ context, namespace, name: podName }));
  let search: Search;
  const mounted = new MountedSession(
    (screen) => new Session(screen, initialRequest, openTerminal),
    emit,
    () => search.focus(),
  );
  const { screen, session } = $derived(mounted);
  const container = $derived(session?.request.container ?? defaultContainer(lastPod()));
  const ephemeralContainer = $derived(
    list(lastPod(), 'spec', 'ephemeralContainers').find((spec) => text(spec, 'name') === container),
  );

  expose({
    get request() {
      return { ...(session?.request ?? initialRequest), context, container };
    },
    reconnect,
  });

  async function reconnect({ container, attach }: Process = session?.request ?? initialRequest) {
    const command = attach ? null : initialRequest.command;
    const request = { ...initialRequest, context, container, attach, command };
    await mounted.restart((screen) => new Session(screen, request, openTerminal));
  }

  function onContainerChosen({ currentTarget }: { currentTarget: HTMLSelectElement }) {
    const chosen = currentTarget.value;
    currentTarget.value = container ?? '';
    if (emit('kubetend-container', chosen)) void reconnect({ container: chosen, attach: initialRequest.attach });
  }

  function requestDebugContainer() {
    const target = text(ephemeralContainer, 'targetContainerName') || container;
    emit('kubetend-debug', { context, namespace, pod: podName, uid: lastPod()?.metadata.uid ?? '', container: target });
  }
</script>

<div class="tools bar">
  {#if container}
    <select aria-label="Container" onchange={onContainerChosen}>
      {#each new Set([...containerNames(lastPod()), container]) as option (option)}
        <option selected={option === container}>{option}</option>
      {/each}
    </select>
  {/if}
  <Slot name="title">
    <ContextName id={context} />
    <span class="clip muted">/ {namespace} / {podName}</span>
  </Slot>
  <span class="grow"></span>
  {#if session && !session.hasEnded}
    {#if session.progress.earlierCredentials}
      <span class="tag warning" title="The context's credentials have changed since it was opened">
        earlier credentials
      </span>
    {/if}
    {#if !session.progress.stdin}<span class="tag muted" title="This container has no stdin">read-only</span>{/if}
  {/if}
  <Search bind:this={search} {screen} />
  <Slot name="tools">
    {#if session && !session.hasEnded}<span class="muted hint">F6 leaves it</span>{/if}
  </Slot>
  {#if session}<State status={session.progress.status} />{/if}
</div>
{#if session?.hasEnded}
  <EndedBanner
    {namespace}
    {session}
    {context}
    isDebug={!!ephemeralContainer}
    isPodGone={watch.status.state === 'live' && (!currentPod() || !!currentPod()?.metadata.deletionTimestamp)}
    onreconnect={() => reconnect()}
    ondebug={props.offers.includes('debug') && live.isPermitted('add_debug_container') && lastPod()
      ? requestDebugContainer
      : undefined}
  />
{/if}
<div class="terminal-screen">
  <div bind:this={mounted.element}></div>
  {#if session?.request.attach && session.progress.status.state === 'live' && !session.hasOutput}
    <p class="muted">
      Attached to the main process. {session.progress.stdin
        ? 'Press Enter for a prompt; Ctrl-C goes to that process.'
        : 'New output appears here.'}
    </p>
  {/if}
</div>

<style>
  .tools.bar {
    padding-block: var(--s1);
  }
  select {
    flex: none;
    max-width: 22%;
  }
  .hint {
    flex: none;
  }
  p {
    position: absolute;
    top: var(--s5);
    left: var(--s4);
    pointer-events: none;
  }
</style>
