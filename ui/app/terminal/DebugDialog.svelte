<!-- Previews adding a debug container to a pod. The preview updates as the user types the image. -->
<script lang="ts">
  import { untrack } from 'svelte';
  import type { RowId } from 'tauri-plugin-kubetend-api';
  import { Batch } from '../change/batch.svelte.js';
  import Review from '../change/Review.svelte';
  import { preferences } from '../state/preferences.svelte.js';

  interface Props {
    id: RowId;
    uid: string;
    container?: string;
    /** Whether it is for the file browser. */
    needsFileAccess?: boolean;
    onadded: (container: string) => void;
    onclose: () => void;
  }

  const props: Props = $props();
  const { id, uid, container, needsFileAccess, onadded, onclose } = untrack(() => ({ ...props }));
  const { context, namespace, name: pod } = id;
  const batch = new Batch();
  let imageInput = $state(preferences.debug.value.image);
  const image = $derived(imageInput.trim());

  function preview() {
    const request = { context, namespace, pod, uid, image, container, needsFileAccess };
    const title = `add a debug container to Pod ${namespace}/${pod}`;
    void batch.preview([{ context, title, change: { action: 'debug', request } }]);
  }

  async function close() {
    const preference = { image };
    const adding = batch.createdName();
    onclose();
    const added = await adding;
    if (!added) return;
    preferences.debug.update(() => preference);
    onadded(added);
  }

  batch.followOptions(() => image || undefined, preview);
</script>

<Review
  {batch}
  title="Add a debug container: {pod}"
  verb="Add to the pod"
  contexts={[context]}
  focusesTable={false}
  onagain={preview}
  onclose={close}
>
  <label>Image<input class="grow" spellcheck="false" bind:value={imageInput} /></label>
  <p class="muted">
    The node pulls this image and runs it inside the pod. It ends when you {needsFileAccess
      ? 'close the file browser'
      : 'leave its shell'}.
  </p>
</Review>
