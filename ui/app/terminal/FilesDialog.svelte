<!-- Copies files from or to a pod's container. -->
<script lang="ts">
  import { onDestroy, untrack } from 'svelte';
  import * as api from 'tauri-plugin-kubetend-api';
  import {
    Action,
    Banner,
    containerNames,
    defaultContainer,
    Dialog,
    Locked,
    Outcome,
    watchObject,
  } from 'tauri-plugin-kubetend-api/svelte';
  import ObjectPath from '../shell/ObjectPath.svelte';
  import { pickPath } from '../state/backend.js';
  import { notices } from '../state/notices.svelte.js';
  import { shell } from '../state/shell.svelte.js';

  let props: { id: api.RowId; container?: string; onclose: () => void } = $props();
  const { id, onclose } = untrack(() => props);
  const action = new Action();
  const { last: pod } = watchObject('files', 'pods', () => id);
  let selectedContainer = $state(untrack(() => props.container));
  let isUpload = $state(false);
  const download = $state({ from: '', into: shell.downloads });
  const upload = $state({ from: '', into: '/tmp' });
  const paths = $derived(isUpload ? upload : download);
  const container = $derived(selectedContainer ?? defaultContainer(pod()));
  const request = $derived({
    context: id.context,
    namespace: id.namespace,
    pod: id.name,
    container,
    from: paths.from.trim(),
    into: paths.into.trim(),
  });
  const requestKey = $derived(JSON.stringify([isUpload, request]));
  /**
   * A copy that was refused because its destination exists. The offer to replace it holds only while the form is
   * unchanged.
   */
  let lastConflict = $state.raw<{ key: string; message: string }>();
  const conflict = $derived(lastConflict?.key === requestKey ? lastConflict.message : '');
  let isOpen = true;
  onDestroy(() => (isOpen = false));

  async function browse() {
    const path = await pickPath(isUpload ? 'file' : 'folder');
    if (path) paths[isUpload ? 'from' : 'into'] = path;
  }

  /** The transfer continues if the dialog is closed, and then reports its result in a notice. */
  async function transfer(overwrite: boolean) {
    const key = requestKey;
    lastConflict = undefined;
    try {
      const { path, warning } = await (isUpload ? api.copyToPod : api.copyFromPod)({ ...request, overwrite });
      if (warning) notices.warn(`Copied to ${path}, but not all of it: ${warning}`);
      else notices.show(`Copied to ${path}`);
      if (isOpen) onclose();
    } catch (error) {
      if (!isOpen) notices.showError(error);
      else if (error instanceof api.KubetendError && error.code === 'conflict')
        lastConflict = { key, message: error.message };
      else throw error;
    }
  }

  function onsubmit(event: SubmitEvent) {
    event.preventDefault();
    void action.run(() => transfer(false));
  }
</script>

{#snippet path(key: 'from' | 'into', label: string, isLocal: boolean)}
  <div class="bar path">
    <label class="grow">{label}<input name={key} spellcheck="false" bind:value={paths[key]} /></label>
    {#if isLocal}<button type="button" onclick={() => browse().catch(notices.showError)}>Choose…</button>{/if}
  </div>
{/snippet}

<Dialog label="Transfer files" {onclose}>
  <form class="stack" {onsubmit}>
    <h2>Transfer files</h2>
    <ObjectPath context={id.context} namespace={id.namespace} name={id.name} />
    <Locked context={id.context} namespace={id.namespace} />
    <fieldset class="stack" disabled={action.busy}>
      <div class="bar">
        <button type="button" aria-pressed={!isUpload} onclick={() => (isUpload = false)}>From the container</button>
        <button type="button" aria-pressed={isUpload} onclick={() => (isUpload = true)}>To the container</button>
        <select class="grow" aria-label="Container" bind:value={() => container, (name) => (selectedContainer = name)}>
          {#each containerNames(pod()) as name (name)}<option>{name}</option>{/each}
        </select>
      </div>
      {@render path('from', isUpload ? 'File or folder on this computer' : 'File or folder in the container', isUpload)}
      {@render path(
        'into',
        isUpload ? 'Into this folder of the container' : 'Into this folder on this computer',
        !isUpload,
      )}
    </fieldset>
    {#if conflict}
      <Banner
        tone="warning"
        headline={conflict}
        detail="Files of the same names would be replaced. That cannot be undone."
      >
        <button type="button" onclick={() => action.run(() => transfer(true))}>Replace</button>
      </Banner>
    {:else}
      <p class="prose muted">
        {isUpload
          ? 'You are asked before anything is replaced.'
          : 'Nothing on this computer is replaced. If the name is taken, a number is added.'}
      </p>
    {/if}
    <Outcome {action} />
    <div class="bar">
      <span class="grow muted">{action.busy ? 'The inspector shows its progress, and can stop it.' : ''}</span>
      <button type="button" onclick={onclose}>{action.busy ? 'Hide' : 'Cancel'}</button>
      <button class="primary" disabled={!paths.from.trim() || !paths.into.trim() || action.busy || !!conflict}>
        {action.busy ? 'Copying…' : 'Copy'}
      </button>
    </div>
  </form>
</Dialog>

<style>
  fieldset {
    min-width: 0;
    margin: 0;
    padding: 0;
    border: 0;
  }
  .path {
    align-items: flex-end;
  }
  .path label {
    flex-direction: column;
    gap: var(--s1);
    align-items: stretch;
  }
</style>
