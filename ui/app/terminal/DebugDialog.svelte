<script lang="ts">
  import * as api from 'tauri-plugin-kubetend-api';
  import { Action } from 'tauri-plugin-kubetend-api/parts/shared/action.svelte.js';
  import Dialog from 'tauri-plugin-kubetend-api/parts/shared/Dialog.svelte';
  import Outcome from 'tauri-plugin-kubetend-api/parts/shared/Outcome.svelte';
  import Locked from 'tauri-plugin-kubetend-api/parts/shared/Locked.svelte';
  import Subject from '../shell/Subject.svelte';
  import { stored } from '../state/stored.svelte.js';

  interface Props {
    id: api.RowId;
    uid: string;
    container?: string;
    onadded: (container: string) => void;
    onclose: () => void;
  }

  let { id, uid, container, onadded, onclose }: Props = $props();
  const action = new Action();
  let image = $state(stored.debug.value.image);

  async function add() {
    const name = await api.addDebugContainer({
      context: id.context,
      namespace: id.namespace,
      pod: id.name,
      uid,
      image,
      container,
    });
    const used = image.trim();
    stored.debug.update(() => ({ image: used }));
    onclose();
    onadded(name);
  }
</script>

<Dialog label="Add a debug container" {onclose}>
  <form class="stack" onsubmit={(event) => (event.preventDefault(), action.run(add))}>
    <h2>Add a debug container</h2>
    <Subject context={id.context} namespace={id.namespace} name={id.name} />
    <Locked context={id.context} />
    <label>Image<input class="grow" spellcheck="false" bind:value={image} /></label>
    <p class="muted">
      The node pulls this image and runs it inside the pod. It ends when you leave its shell, and stays in the pod's
      spec until the pod is deleted.
    </p>
    <Outcome {action} />
    <div class="bar">
      <span class="grow"></span>
      <button type="button" onclick={onclose}>Cancel</button>
      <button class="primary" disabled={!image.trim() || action.busy}>Add to the pod</button>
    </div>
  </form>
</Dialog>
