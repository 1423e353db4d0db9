<script lang="ts">
  import { onMount, untrack } from 'svelte';
  import type { ChangeRecord } from 'tauri-plugin-kubetend-api';
  import { Batch } from './batch.svelte.js';
  import Review from './Review.svelte';

  const props: { record: ChangeRecord; onclose: () => void } = $props();
  const { id, summary, objects, contexts } = untrack(() => props.record);
  const batch = new Batch();
  const changed = contexts.filter((context) =>
    objects.some((it) => it.context === context && it.outcome === 'made' && it.effect !== 'unchanged'),
  );
  // If nothing is left to undo anywhere, the previews say why.
  let left = changed.length ? changed : contexts;

  function preview() {
    left = left.filter((_, index) => !batch.hasSucceeded(batch.items[index]));
    void batch.preview(left.map((context) => ({ context, title: `undo: ${summary}`, change: { action: 'undo', id } })));
  }

  onMount(preview);
</script>

<Review {batch} title="Undo a change" verb="Undo" {contexts} onagain={preview} onclose={props.onclose} />
