<script lang="ts">
  import type { Options } from './options.js';

  let { onchange }: Pick<Options, 'onchange'> = $props();
  let prune = $state(false);

  $effect(() => onchange({ prune }));
</script>

<label><input type="checkbox" bind:checked={prune} />Prune: delete the objects that the source no longer has</label>
