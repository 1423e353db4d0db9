<!-- Reads a folder of manifests, or builds a kustomization, into the editor. -->
<script lang="ts">
  import { Action, Dialog, Outcome } from 'tauri-plugin-kubetend-api/svelte';
  import { pickPath, readManifests } from '../state/backend.js';
  import { getWorkspace } from '../state/workspace.svelte.js';
  import { openManifests } from './drafts.js';

  let { onclose }: { onclose: () => void } = $props();
  const workspace = getWorkspace();
  const reading = new Action();
  let folder = $state('');

  async function read() {
    const text = await readManifests(folder.trim());
    onclose();
    openManifests(workspace, text);
  }
</script>

<Dialog label="Apply a folder" {onclose} wide>
  <form class="stack" onsubmit={(event) => (event.preventDefault(), reading.run(read))}>
    <h2>Apply a folder</h2>
    <p class="muted">
      Its YAML and JSON files open in the editor, where you preview them. If it has a kustomization, your kubectl builds
      that.
    </p>
    <div class="bar">
      <input
        class="grow"
        aria-label="Folder"
        placeholder="~/deploy/overlays/staging"
        spellcheck="false"
        bind:value={folder}
      />
      <button type="button" onclick={async () => (folder = (await pickPath('folder')) ?? folder)}>Browse…</button>
    </div>
    <Outcome action={reading} />
    <div class="bar">
      <span class="grow"></span>
      <button type="button" onclick={onclose}>Cancel</button>
      <button class="primary" disabled={!folder.trim() || reading.busy}>{reading.busy ? 'Reading…' : 'Open'}</button>
    </div>
  </form>
</Dialog>
