<script lang="ts">
  import { onMount, untrack } from 'svelte';
  import type { ChangeRecord } from 'tauri-plugin-kubetend-api';
  import { count } from 'tauri-plugin-kubetend-api/parts/shared/format.js';
  import { Batch } from './batch.svelte.js';
  import Review from './Review.svelte';

  const props: { records: ChangeRecord[]; onclose: () => void } = $props();
  const [batch, records] = [new Batch(), untrack(() => props.records)];
  let left = records;

  function preview() {
    left = left.filter((_, index) => !batch.items[index]?.record);
    void batch.preview(
      left.map(({ id, context, summary }) => ({ context, title: `undo: ${summary}`, change: { action: 'undo', id } })),
    );
  }

  onMount(preview);
</script>

<Review
  {batch}
  title="Undo {records.length > 1 ? count(records.length, 'change') : 'a change'}"
  verb="Undo"
  contexts={[...new Set(records.map(({ context }) => context))]}
  onagain={preview}
  onclose={props.onclose}
/>
