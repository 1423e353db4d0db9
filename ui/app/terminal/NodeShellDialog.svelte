<!-- Previews the debug pod of a node shell. The preview updates as the user types the image or the namespace. -->
<script lang="ts">
  import { untrack } from 'svelte';
  import type { RowId } from 'tauri-plugin-kubetend-api';
  import { live } from 'tauri-plugin-kubetend-api/svelte';
  import { Batch } from '../change/batch.svelte.js';
  import Review from '../change/Review.svelte';
  import { NodeShellPanel } from '../state/dock.svelte.js';
  import { preferences } from '../state/preferences.svelte.js';
  import { getWorkspace } from '../state/workspace.svelte.js';

  const props: { id: RowId; onclose: () => void } = $props();
  const { id, onclose } = untrack(() => ({ ...props }));
  const { context, name: node } = id;
  const { dock } = getWorkspace();
  const batch = new Batch();
  const inputs = $state({
    image: preferences.debug.value.image,
    namespace: live.byId.get(context)?.namespace || 'default',
  });
  const options = $derived({ image: inputs.image.trim(), namespace: inputs.namespace.trim() });

  function preview() {
    const change = { action: 'nodeShell', request: { context, node, ...options } } as const;
    void batch.preview([{ context, title: `create a debug pod on Node ${node}`, change }]);
  }

  async function close() {
    const { image, namespace } = options;
    const creating = batch.createdName();
    onclose();
    const name = await creating;
    if (!name) return;
    preferences.debug.update(() => ({ image }));
    dock.show(new NodeShellPanel({ context, namespace, name }, node));
  }

  batch.followOptions(() => (options.image && options.namespace ? options : undefined), preview);
</script>

<Review
  {batch}
  title="Open a shell on the node {node}"
  verb="Create the pod"
  contexts={[context]}
  focusesTable={false}
  onagain={preview}
  onclose={close}
>
  <div class="bar">
    <label class="grow">Image<input class="grow" spellcheck="false" bind:value={inputs.image} /></label>
    <label class="grow">Namespace<input class="grow" spellcheck="false" bind:value={inputs.namespace} /></label>
  </div>
</Review>
