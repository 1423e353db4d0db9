<script lang="ts">
  import { statusLabel } from './format.js';

  let { status }: { status: Parameters<typeof statusLabel>[0] } = $props();
  const { word, tone } = $derived(statusLabel(status));
</script>

<span
  class="state {tone}"
  title={status.pollInterval ? 'This is polled, because your role or the server does not allow a watch' : undefined}
>
  {word}
</span>
