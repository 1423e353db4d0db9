<script lang="ts">
  import * as api from '../api/index.js';
  import { Action } from '../shared/action.svelte.js';
  import { now } from '../shared/clock.js';
  import { age } from '../shared/format.js';
  import Outcome from '../shared/Outcome.svelte';
  import { single } from '../shared/clicks.js';
  import { getPanel } from './panel-state.svelte.js';

  const panel = getPanel();
  const action = new Action();
  let edits = $state.raw<api.EditRecord[]>();
  const load = async () => void (edits = await api.listEdits());
  void action.run(load);
</script>

{#if edits?.length === 0}
  <div class="empty">
    <h2>No backups</h2>
    <p>Each edit that you make here leaves a private backup, and can be undone until the file changes again.</p>
  </div>
{:else}
  <div class="scroll stack padded">
    <Outcome {action} />
    <ul class="lines">
      {#each edits ?? [] as record (record.id)}
        <li class="bar">
          <span class="prose grow">{record.summary}</span>
          <span class="muted">{age(now() - record.at)} ago</span>
          <button
            class="small"
            disabled={action.busy}
            onclick={single(() => action.run(() => panel.undo(record).finally(load)))}
          >
            Undo
          </button>
        </li>
      {/each}
    </ul>
  </div>
{/if}
