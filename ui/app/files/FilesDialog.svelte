<!-- Copies files from or to a pod's container. -->
<script lang="ts">
  import { onDestroy, untrack } from 'svelte';
  import * as api from 'tauri-plugin-kubetend-api';
  import {
    Action,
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
  import { announceCopy } from './announce.js';
  import UploadPreview from './UploadPreview.svelte';

  interface Props {
    id: api.RowId;
    container?: string;
    /** If it is given, the dialog opens for an upload into this folder. */
    uploadInto?: string;
    oncopied?: () => void;
    onclose: () => void;
  }

  let props: Props = $props();
  const { id, uploadInto, oncopied, onclose } = untrack(() => props);
  const action = new Action();
  const { last: pod } = watchObject('files', 'pods', () => id);
  let selectedContainer = $state(untrack(() => props.container));
  let isUpload = $state(!!uploadInto);
  const download = $state({ from: '', into: shell.downloads });
  const upload = $state({ from: '', into: uploadInto ?? '/tmp' });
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
  /** An upload's preview holds only while the form is unchanged. */
  let lastPreview = $state.raw<{ key: string; preview: api.UploadPreview }>();
  const preview = $derived(lastPreview?.key === requestKey ? lastPreview.preview : undefined);
  const verb = $derived.by(() => {
    if (isUpload && !preview) return 'Preview';
    if (action.busy) return 'Copying…';
    return preview?.exists ? 'Replace' : 'Copy';
  });
  let isOpen = true;
  onDestroy(() => (isOpen = false));

  async function browse() {
    const path = await pickPath(isUpload ? 'file' : 'folder');
    if (path) paths[isUpload ? 'from' : 'into'] = path;
  }

  /** An upload is previewed again just before it is sent, and is sent only if that gives what the user has seen. */
  async function submit() {
    const [sent, seen, key] = [request, preview, requestKey];
    if (!isUpload) return transfer(api.copyFromPod(sent));
    const current = await api.previewUpload(sent);
    lastPreview = { key, preview: current };
    if (!seen) return;
    if (JSON.stringify(seen) !== JSON.stringify(current))
      throw new Error('The files have changed since the preview, so nothing was copied. This is the new preview.');
    await transfer(api.copyToPod({ ...sent, overwrite: seen.exists }));
  }

  async function transfer(copying: Promise<api.Copied>) {
    announceCopy(await copying);
    oncopied?.();
    if (isOpen) onclose();
  }

  /** The transfer continues if the dialog is closed, and a failure then becomes a notice. */
  function onsubmit(event: SubmitEvent) {
    event.preventDefault();
    void action.run(() =>
      submit().catch((error) => {
        if (isOpen) throw error;
        notices.showError(error);
      }),
    );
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
    {#if preview}
      <UploadPreview {preview} />
    {:else}
      <p class="prose muted">
        {isUpload
          ? 'You see what would be replaced before anything is sent.'
          : 'Nothing on this computer is replaced. If the name is taken, a number is added.'}
      </p>
    {/if}
    <Outcome {action} />
    <div class="bar">
      <span class="grow muted">
        {action.busy && verb !== 'Preview' ? 'The inspector shows its progress, and can stop it.' : ''}
      </span>
      <button type="button" onclick={onclose}>{action.busy ? 'Hide' : 'Cancel'}</button>
      <button class="primary" disabled={!paths.from.trim() || !paths.into.trim() || action.busy}>
        {verb}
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
