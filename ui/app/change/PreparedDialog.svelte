<!-- The preview of one change that has no options. -->
<script lang="ts">
  import { untrack } from 'svelte';
  import { shell, type PreparedChange } from '../state/shell.svelte.js';
  import { Batch } from './batch.svelte.js';
  import Review from './Review.svelte';

  let { prepared, onclose }: { prepared: PreparedChange; onclose: () => void } = $props();
  const { title, verb, context, change, previousDialog } = untrack(() => prepared);
  const batch = new Batch();
  const preview = () => void batch.preview([{ context, title, change }]);
  const close = () => (previousDialog && !batch.isCommitted ? (shell.dialog = previousDialog) : onclose());
  preview();
</script>

<Review {batch} {title} {verb} contexts={[context]} onagain={preview} onclose={close} />
