<!-- A shell or a command in one pod, with its toolbar. -->
<script lang="ts">
  import { onMount, untrack } from 'svelte';
  import { openTerminal, type TerminalRequest } from '../api/index.js';
  import type { Link } from '../elements/base.js';
  import ContextName from '../shared/ContextName.svelte';
  import { containerNames, defaultContainer, list, text } from '../shared/fields.js';
  import { live } from '../shared/live.svelte.js';
  import { watchObject } from '../shared/object.svelte.js';
  import { followRenames } from '../shared/renames.svelte.js';
  import Slot from '../shared/Slot.svelte';
  import State from '../shared/State.svelte';
  import { Call, reportOn } from './call.svelte.js';
  import type { Controls, Process } from './controls.js';
  import Ending from './Ending.svelte';
  import { Screen } from './screen.js';
  import Search from './Search.svelte';

  const props: { request: TerminalRequest } & Link<Controls> = $props();
  const { request: first, emit, expose } = untrack(() => props);
  const [{ namespace, pod: name }, screen, renamed] = [first, new Screen(), followRenames()];
  const context = $derived(renamed(first.context));
  const { watch, object: present, last: pod } = watchObject('terminal', 'pods', () => ({ context, namespace, name }));
  let element: HTMLElement;
  let search: Search;
  let call = $state.raw<Call>();
  const container = $derived(call?.request.container ?? defaultContainer(pod()));
  const ephemeral = $derived(list(pod(), 'spec', 'ephemeralContainers').find((it) => text(it, 'name') === container));

  onMount(() => {
    const unmount = screen.mount(element, () => search.focus());
    call = new Call(screen, first, openTerminal);
    return () => {
      call?.hangUp();
      call = undefined;
      unmount();
    };
  });

  reportOn(() => call, emit);
  expose({
    get request() {
      return { ...(call?.request ?? first), context, container };
    },
    reconnect,
  });

  async function reconnect({ container, attach }: Process = call?.request ?? first) {
    await screen.startAnew();
    // It may have left the page meanwhile.
    if (!call) return;
    call.hangUp();
    call = new Call(
      screen,
      { ...first, context, container, attach, command: attach ? null : first.command },
      openTerminal,
    );
    screen.terminal.focus();
  }

  function choose({ currentTarget }: { currentTarget: HTMLSelectElement }) {
    const chosen = currentTarget.value;
    currentTarget.value = container ?? '';
    if (emit('kubetend-container', chosen)) void reconnect({ container: chosen, attach: first.attach });
  }

  function debug() {
    const target = text(ephemeral, 'targetContainerName') || container;
    emit('kubetend-debug', { context, namespace, pod: name, uid: pod()?.metadata.uid ?? '', container: target });
  }
</script>

<div class="tools bar">
  {#if container}
    <select aria-label="Container" onchange={choose}>
      {#each new Set([...containerNames(pod()), container]) as option (option)}
        <option selected={option === container}>{option}</option>
      {/each}
    </select>
  {/if}
  <Slot name="title">
    <ContextName id={context} />
    <span class="clip muted">/ {namespace} / {name}</span>
  </Slot>
  <span class="grow"></span>
  {#if call && !call.hasEnded}
    {#if call.progress.earlierCredentials}
      <span class="tag warning" title="The context's credentials have changed since it was opened">
        earlier credentials
      </span>
    {/if}
    {#if !call.progress.stdin}<span class="tag muted" title="This container takes no input">read-only</span>{/if}
  {/if}
  <Search bind:this={search} {screen} />
  <Slot name="tools">
    {#if call && !call.hasEnded}<span class="muted hint">F6 leaves it</span>{/if}
  </Slot>
  {#if call}<State status={call.progress.status} />{/if}
</div>
{#if call?.hasEnded}
  <Ending
    {namespace}
    {call}
    {context}
    isDebug={!!ephemeral}
    isPodGone={watch.status.state === 'live' && (!present() || !!present()?.metadata.deletionTimestamp)}
    onreconnect={() => reconnect()}
    ondebug={props.offers.includes('debug') && live.may('add_debug_container') && pod() ? debug : undefined}
  />
{/if}
<div class="terminal-screen">
  <div bind:this={element}></div>
  {#if call?.request.attach && call.progress.status.state === 'live' && !call.hasSpoken}
    <p class="muted">
      Attached to the main process. {call.progress.stdin
        ? 'Press Enter for a prompt; Ctrl-C goes to that process.'
        : 'What it prints from now on shows here.'}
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
