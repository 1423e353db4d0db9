<!-- The preview of a debug container, which follows the image that is typed. -->
<script lang="ts">
  import { untrack } from 'svelte';
  import type { RowId } from 'tauri-plugin-kubetend-api';
  import { Batch } from '../change/batch.svelte.js';
  import Review from '../change/Review.svelte';
  import { stored } from '../state/stored.svelte.js';

  interface Props {
    id: RowId;
    uid: string;
    container?: string;
    onadded: (container: string) => void;
    onclose: () => void;
  }

  const props: Props = $props();
  const { id, uid, container } = untrack(() => ({ ...props }));
  const { context, namespace, name: pod } = id;
  const batch = new Batch();
  let typed = $state(stored.debug.value.image);
  const image = $derived(typed.trim());

  function preview() {
    const request = { context, namespace, pod, uid, image, container };
    const title = `add a debug container to Pod ${namespace}/${pod}`;
    void batch.preview([{ context, title, change: { action: 'debug', request } }]);
  }

  function close() {
    const added = batch.isComplete ? batch.items[0]?.container : undefined;
    if (added) stored.debug.update(() => ({ image }));
    props.onclose();
    if (added) props.onadded(added);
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
  <label>Image<input class="grow" spellcheck="false" bind:value={typed} /></label>
  <p class="muted">The node pulls this image and runs it inside the pod. It ends when you leave its shell.</p>
</Review>
