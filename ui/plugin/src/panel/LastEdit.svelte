<script lang="ts">
  import type { EditRecord } from '../api/index.js';
  import { Action } from '../shared/action.svelte.js';
  import Outcome from '../shared/Outcome.svelte';
  import { getPanel } from './panel-state.svelte.js';

  let { record, undone }: { record: EditRecord; undone: boolean } = $props();
  const action = new Action();
  const panel = getPanel();
</script>

<div class="notice bar" role="status">
  <span class="clip">{undone ? 'Undone: ' : ''}{record.summary}</span>
  {#if !undone}
    <button class="small" disabled={action.busy} onclick={() => action.run(() => panel.undo(record))}>Undo</button>
    <Outcome {action} />
  {/if}
</div>
