<script lang="ts">
  import { statusLabel } from './format.js';

  let { status }: { status: Parameters<typeof statusLabel>[0] } = $props();
  const { word, tone } = $derived(statusLabel(status));
</script>

<span
  class="state {tone}"
  title={status.pollInterval
    ? 'You may not watch this, or the server cannot, so it is listed again and again'
    : undefined}
>
  {word}
</span>
