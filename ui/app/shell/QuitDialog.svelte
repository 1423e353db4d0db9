<!-- Asks before quitting, and lists the tasks that would stop and the drafts that would be lost. -->
<script lang="ts">
  import type { ConnectionInfo } from 'tauri-plugin-kubetend-api';
  import { ContextName, Dialog } from 'tauri-plugin-kubetend-api/svelte';
  import { capitalised } from '../lib/format.js';
  import { isDrain } from '../change/outcomes.js';
  import { changes } from '../state/changes.svelte.js';
  import { draftStore } from '../state/draft-store.svelte.js';
  import { notices } from '../state/notices.svelte.js';
  import { quit, runningTasks, unsavedDrafts } from '../state/quit.svelte.js';
  import { getWorkspace } from '../state/workspace.svelte.js';

  const { dock } = getWorkspace();
  const tasks = $derived(runningTasks());
  const drafts = $derived(unsavedDrafts(dock));
  const onclose = () => (quit.isDialogOpen = false);

  const titleOf = ({ kind, description }: ConnectionInfo) =>
    capitalised(kind === 'loan' ? description.replace(/^for /, '') : description);

  function effectOn(task: ConnectionInfo) {
    if (task.kind === 'loan') return 'Whatever runs in it will be stopped.';
    const record = changes.inProgress.find(({ tasks }) => tasks.includes(task.id));
    if (!record) return 'It will be stopped before it completes.';
    if (record.state === 'sending') return 'Changes already sent stay in place, and the rest is not sent.';
    if (isDrain(record))
      return 'No more pods are evicted, and the node stays cordoned. You can continue at the next start.';
    return 'The rollout continues in the cluster, but is no longer followed.';
  }
</script>

{#snippet entry(title: string, context: string | undefined, effect: string)}
  <li>
    <div class="bar">
      <strong class="clip" {title}>{title}</strong>
      {#if context}<span class="bar muted"><ContextName id={context} /></span>{/if}
    </div>
    <p class="muted">{effect}</p>
  </li>
{/snippet}

<Dialog label="Quit Kubetend?" wide {onclose}>
  <div class="stack">
    <h2>Quit Kubetend?</h2>
    <ul class="stack">
      {#each tasks as task (task.id)}
        {@render entry(titleOf(task), task.context, effectOn(task))}
      {/each}
      {#each drafts as draft (draft)}
        {const why = $derived(draftStore.whyUnsaved(draft))}
        {@render entry(`The editor “${draft.title}”`, draft.contexts[0], `Its text will be lost, because ${why}.`)}
      {/each}
      {#if !tasks.length && !drafts.length}<li class="muted">Everything has finished, so nothing is lost.</li>{/if}
    </ul>
    <div class="bar">
      <span class="grow"></span>
      <!-- svelte-ignore a11y_autofocus (a key that was typed ahead must not quit) -->
      <button autofocus onclick={onclose}>Cancel</button>
      <button class="primary bad" onclick={() => quit.confirm().catch(notices.showError)}>Quit</button>
    </div>
  </div>
</Dialog>

<style>
  ul {
    max-height: 50vh;
    margin-block: var(--s1) var(--s2);
    overflow: auto;
  }
  strong {
    font-weight: 600;
  }
</style>
