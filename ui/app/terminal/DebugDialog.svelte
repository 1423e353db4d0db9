<!-- Previews adding a debug container to a pod. The preview updates as the user types the image. -->
<script lang="ts">
  import { untrack } from 'svelte';
  import type { ChangeRecord, RowId } from 'tauri-plugin-kubetend-api';
  import { Batch } from '../change/batch.svelte.js';
  import Review from '../change/Review.svelte';
  import { preferences } from '../state/preferences.svelte.js';

  interface Props {
    id: RowId;
    uid: string;
    container?: string;
    onadded: (container: string) => void;
    onclose: () => void;
  }

  const props: Props = $props();
  const { id, uid, container, onadded, onclose } = untrack(() => ({ ...props }));
  const { context, namespace, name: pod } = id;
  const batch = new Batch();
  let imageInput = $state(preferences.debug.value.image);
  const image = $derived(imageInput.trim());

  function preview() {
    const request = { context, namespace, pod, uid, image, container };
    const title = `add a debug container to Pod ${namespace}/${pod}`;
    void batch.preview([{ context, title, change: { action: 'debug', request } }]);
  }

  /** If the commit is still being sent, the shell attaches when it has succeeded. */
  async function close() {
    const addedContainer = batch.items[0]?.container;
    const preference = { image };
    const isAdded = batch.isSending ? succeeds(batch.reply) : batch.isComplete;
    onclose();
    if (!addedContainer || !(await isAdded)) return;
    preferences.debug.update(() => preference);
    onadded(addedContainer);
  }

  async function succeeds(reply?: Promise<ChangeRecord>) {
    // The error is ignored, because `Review` reports it.
    const record = await reply?.catch(() => undefined);
    return record?.state === 'made';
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
  <p class="muted">The node pulls this image and runs it inside the pod. It ends when you leave its shell.</p>
</Review>
