<script lang="ts">
  import { onMount, untrack } from 'svelte';
  import { openTerminal } from 'tauri-plugin-kubetend-api';
  import { count } from 'tauri-plugin-kubetend-api/parts/shared/format.js';
  import { live } from 'tauri-plugin-kubetend-api/parts/shared/live.svelte.js';
  import State from 'tauri-plugin-kubetend-api/parts/shared/State.svelte';
  import { shown } from 'tauri-plugin-kubetend-api/parts/shared/chord.js';
  import { containerNames, defaultContainer, list, text } from 'tauri-plugin-kubetend-api/parts/shared/fields.js';
  import { watchObject } from 'tauri-plugin-kubetend-api/parts/shared/object.svelte.js';
  import Subject from '../shell/Subject.svelte';
  import { ShellPanel } from '../state/dock.svelte.js';
  import { holds } from 'tauri-plugin-kubetend-api/parts/shared/holds.js';
  import { shell } from '../state/shell.svelte.js';
  import { getWorkspace } from '../state/workspace.svelte.js';
  import { Call } from 'tauri-plugin-kubetend-api/parts/terminal/call.svelte.js';
  import DebugDialog from './DebugDialog.svelte';
  import Ending from 'tauri-plugin-kubetend-api/parts/terminal/Ending.svelte';
  import { hitColours, Screen } from 'tauri-plugin-kubetend-api/parts/terminal/screen.js';

  let { panel }: { panel: ShellPanel } = $props();
  const [{ dock }, screen] = [getWorkspace(), new Screen()];
  const { context, namespace, name } = $derived(panel.pod);
  const { watch, object: present, last: pod } = watchObject('terminal', 'pods', () => panel.pod);
  let element: HTMLElement;
  let field: HTMLInputElement;
  let call = $state.raw<Call>();
  let [search, found, isDebugging] = $state(['', '', false]);
  screen.search.onDidChangeResults(({ resultIndex, resultCount }) => {
    found = resultIndex < 0 ? count(resultCount, 'hit') : `${resultIndex + 1} of ${resultCount}`;
  });
  const container = $derived(call?.request.container ?? defaultContainer(pod()));
  const ephemeral = $derived(list(pod(), 'spec', 'ephemeralContainers').find((it) => text(it, 'name') === container));

  onMount(() => {
    const unmount = screen.mount(element, () => (field.focus(), field.select()));
    void connect(panel.first);
    return () => {
      call?.hangUp();
      unmount();
    };
  });

  $effect(() => {
    if (dock.shows(panel)) untrack(() => screen.terminal.focus());
  });

  $effect(() => void (panel.hasEnded = !!call?.hasEnded));

  async function connect({ container, attach }: { container?: string | null; attach?: boolean }) {
    if (call) {
      if (holds.has(context)) holds.release(context);
      await screen.startAnew();
      call.hangUp();
    }
    call = new Call(screen, { context, namespace, pod: name, container, attach }, openTerminal);
    screen.terminal.focus();
  }

  /** A shell that is in use is not taken away, so another container gets a tab of its own. */
  function choose(container?: string) {
    const how = { container, attach: panel.first.attach };
    if (call?.hasEnded) void connect(how);
    else dock.show(new ShellPanel(panel.pod, how));
  }

  function find(way: 'findNext' | 'findPrevious', incremental = false) {
    if (!screen.search[way](search, { incremental, decorations: hitColours() })) found = 'No match';
  }

  function onkeydown(event: KeyboardEvent) {
    if (event.key === 'Enter') find(event.shiftKey ? 'findNext' : 'findPrevious');
  }
</script>

<div class="tools bar">
  <select
    aria-label="Container"
    onchange={({ currentTarget }) => {
      const chosen = currentTarget.value;
      currentTarget.value = container ?? '';
      choose(chosen);
    }}
  >
    {#each new Set([...containerNames(pod()), container ?? '']) as option (option)}
      <option selected={option === container}>{option}</option>
    {/each}
  </select>
  <Subject {context} {namespace} />
  <span class="grow"></span>
  {#if call && !call.hasEnded}
    {#if call.progress.earlierCredentials}
      <span class="tag warning" title="The context's credentials have changed since it was opened">
        earlier credentials
      </span>
    {/if}
    {#if !call.progress.stdin}<span class="tag muted" title="This container takes no input">read-only</span>{/if}
  {/if}
  {#if search}<span class="muted" role="status">{found}</span>{/if}
  <input
    bind:this={field}
    type="search"
    aria-label="Search the terminal"
    placeholder="Search"
    title="{shown('Mod+Shift+f')}; Enter for the one before"
    spellcheck="false"
    bind:value={search}
    oninput={() => find('findPrevious', true)}
    {onkeydown}
  />
  {#if live.may('copy_from_pod')}
    <button
      disabled={!live.byId.has(context)}
      onclick={() => shell.openAbout('files', { resource: 'pods', id: panel.pod, container })}
    >
      Files…
    </button>
  {/if}
  {#if call}<State status={call.progress.status} />{/if}
</div>
{#if call?.hasEnded}
  <Ending
    {call}
    {context}
    isDebug={!!ephemeral}
    isPodGone={watch.status.state === 'live' && (!present() || !!present()?.metadata.deletionTimestamp)}
    onreconnect={() => call && connect(call.request)}
    ondebug={live.may('add_debug_container') && pod() ? () => (isDebugging = true) : undefined}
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
{#if isDebugging}
  <DebugDialog
    id={panel.pod}
    uid={pod()?.metadata.uid ?? ''}
    container={text(ephemeral, 'targetContainerName') || container}
    onadded={(container) => connect({ container, attach: true })}
    onclose={() => (isDebugging = false)}
  />
{/if}

<style>
  .tools.bar {
    padding-block: var(--s1);
  }
  select {
    flex: none;
    max-width: 22%;
  }
  input {
    flex: 0 3 200px;
    min-width: 80px;
  }
  p {
    position: absolute;
    top: var(--s5);
    left: var(--s4);
    pointer-events: none;
  }
</style>
