<script lang="ts">
  import { count } from '../shared/format.js';
  import { live } from '../shared/live.svelte.js';
  import DeletePreview from './DeletePreview.svelte';
  import FormDialog from './FormDialog.svelte';
  import { getPanel } from './panel-state.svelte.js';

  let { contexts, onclose }: { contexts: string[]; onclose: () => void } = $props();
  const panel = getPanel();
  let prune = $state(false);
  const names = $derived(contexts.map(live.labelOf).join(', '));
</script>

<FormDialog
  title="Delete {contexts.length > 1 ? count(contexts.length, 'context') : names}?"
  verb="Delete"
  dangerous
  {onclose}
  submit={() => panel.edit({ action: 'delete', contexts, prune })}
>
  {#if contexts.length > 1}<p class="prose">{names}</p>{/if}
  <DeletePreview {contexts} bind:prune />
</FormDialog>
