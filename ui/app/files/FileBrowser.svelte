<!-- Browses the files of a pod's container. It shows one folder or one file at a time, as it was when it was read. -->
<script lang="ts">
  import { tick, untrack } from 'svelte';
  import * as api from 'tauri-plugin-kubetend-api';
  import {
    Banner,
    containerNames,
    defaultContainer,
    Icon,
    Locked,
    watchObject,
  } from 'tauri-plugin-kubetend-api/svelte';
  import { capitalised } from '../lib/format.js';
  import ObjectPath from '../shell/ObjectPath.svelte';
  import type { FilesPanel } from '../state/dock.svelte.js';
  import { notices } from '../state/notices.svelte.js';
  import { shell } from '../state/shell.svelte.js';
  import DebugDialog from '../terminal/DebugDialog.svelte';
  import { announceCopy } from './announce.js';
  import { DebugContainer } from './debug-container.svelte.js';
  import FilesDialog from './FilesDialog.svelte';
  import FolderList from './FolderList.svelte';

  let { panel }: { panel: FilesPanel } = $props();
  const { context, namespace, name: podName } = $derived(panel.pod);
  const { watch, last: pod } = watchObject('files', 'pods', () => panel.pod);
  const debugContainer = new DebugContainer();
  let chosenContainer = $state<string>();
  const container = $derived(chosenContainer ?? defaultContainer(pod()));
  /** The container in which the commands run. */
  const toolContainer = $derived(debugContainer.name ?? container);
  let path = $state('/');
  let typedPath = $derived(path);
  let content = $state.raw<api.PathContent>();
  let error = $state.raw<api.Failure>();
  let dialog = $state<'debug' | 'upload'>();
  let body: HTMLElement;
  let latestRead = 0;

  $effect(() => {
    if (toolContainer) untrack(() => void open(path));
  });

  async function open(newPath: string) {
    if (!container) return;
    const read = ++latestRead;
    const request = { context, namespace, pod: podName, container, path: newPath, debugContainer: debugContainer.name };
    const outcome = await api.readPath(request).catch((failure: api.KubetendError) => failure);
    if (read !== latestRead) return;
    const hadFocus = body.contains(document.activeElement) || latestRead === 1;
    path = newPath;
    content = outcome instanceof Error ? undefined : outcome;
    error = outcome instanceof Error ? outcome : undefined;
    await tick();
    if (hadFocus) (body.querySelector<HTMLElement>('[tabindex]') ?? body).focus();
  }

  const openEntry = (name: string) => open(`${path.replace(/\/$/, '')}/${name}`);
  const openParent = () => open(path.replace(/\/[^/]+\/*$/, '') || '/');

  function chooseContainer(name: string | undefined) {
    debugContainer.end();
    content = undefined;
    path = '/';
    chosenContainer = name;
  }

  function download(from: string) {
    notices.confirm(`Copying ${path}. The inspector shows its progress.`);
    const request = { context, namespace, pod: podName, container: toolContainer, from, into: shell.downloads };
    api.copyFromPod(request).then(announceCopy, notices.showError);
  }
</script>

<form class="tools bar" onsubmit={(event) => (event.preventDefault(), open(typedPath))}>
  <select aria-label="Container" bind:value={() => container, chooseContainer}>
    {#each containerNames(pod()) as name (name)}<option>{name}</option>{/each}
  </select>
  <div class="where"><ObjectPath {context} {namespace} /></div>
  <button
    type="button"
    class="quiet"
    aria-label="Up one folder"
    title="Up one folder (Backspace)"
    disabled={path === '/'}
    onclick={openParent}
  >
    <Icon name="up" />
  </button>
  <input class="grow" aria-label="Path" spellcheck="false" bind:value={typedPath} />
  <button disabled={!container}>{typedPath === path ? 'Refresh' : 'Open'}</button>
  <button
    type="button"
    disabled={!content || path === '/'}
    title="Into {shell.downloads}"
    onclick={() => content && download(content.copyPath)}
  >
    Download
  </button>
  <button type="button" disabled={!content?.entries} onclick={() => (dialog = 'upload')}>Upload…</button>
</form>
<!-- svelte-ignore a11y_no_static_element_interactions (the key comes from the list or the text inside) -->
<div class="body" tabindex="-1" bind:this={body} onkeydown={({ key }) => key === 'Backspace' && openParent()}>
  {#if debugContainer.isStarting}
    <Banner tone="done" headline="Waiting for the debug container to start" detail="" />
  {:else if error?.code === 'contextLocked'}
    <Locked {context} {namespace} onunlock={() => open(path)} />
  {:else if error?.code === 'noProgram'}
    <Banner
      tone="warning"
      headline={debugContainer.error
        ? 'The debug container did not start'
        : 'This image has no shell, or lacks its tools'}
      detail={debugContainer.error?.message ??
        'A debug container brings its own, and can read the files of this container.'}
    >
      <button onclick={() => (dialog = 'debug')}>Add a debug container…</button>
    </Banner>
  {:else if error}
    <Banner tone="bad" headline="Cannot read {path}" detail={capitalised(error.message)} />
  {:else if !container}
    {#if watch.status.state !== 'starting'}<Banner
        tone="bad"
        headline="Cannot read the pod {podName}"
        detail={watch.status.error?.message ?? ''}
      />{/if}
  {:else if content}
    {#if content.isTruncated && content.text !== null}
      <Banner tone="done" headline="This is the first 1 MiB. Download the file for all of it." detail="" />
    {:else if content.isTruncated && content.entries}
      <Banner tone="done" headline="The folder has more entries than are listed." detail="" />
    {/if}
    {#key content}
      {#if content.entries?.length}
        <FolderList entries={content.entries} onopen={openEntry} />
      {:else if content.text}
        <!-- svelte-ignore a11y_no_noninteractive_tabindex (it scrolls by the keys) -->
        <pre tabindex="0">{content.text}</pre>
      {:else if content.text === null && !content.entries}
        <div class="empty">
          <h2>This file is not UTF-8 text</h2>
          <p>Download it to open it with another program.</p>
        </div>
      {:else}
        <div class="empty"><h2>This {content.entries ? 'folder' : 'file'} is empty</h2></div>
      {/if}
    {/key}
  {/if}
</div>
{#if dialog === 'debug'}
  <DebugDialog
    id={panel.pod}
    uid={pod()?.metadata.uid ?? ''}
    {container}
    needsFileAccess
    onadded={(name) => debugContainer.attach(panel.pod, name)}
    onclose={() => (dialog = undefined)}
  />
{:else if dialog === 'upload'}
  <FilesDialog
    id={panel.pod}
    container={toolContainer}
    uploadInto={content?.copyPath}
    oncopied={() => open(path)}
    onclose={() => (dialog = undefined)}
  />
{/if}

<style>
  .tools.bar {
    padding-block: var(--s1);
  }
  select {
    flex: none;
    max-width: 18%;
  }
  .where {
    min-width: 0;
    max-width: 30%;
    overflow: hidden;
  }
  .tools > button {
    flex: none;
  }
  .body {
    display: flex;
    flex: 1;
    flex-direction: column;
    min-height: 0;
    outline: none;
  }
  pre {
    flex: 1;
    padding: var(--s2) var(--s4);
    overflow: auto;
  }
</style>
