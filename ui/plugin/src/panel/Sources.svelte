<script lang="ts">
  import * as api from '../api/index.js';
  import { Action } from '../shared/action.svelte.js';
  import { count } from '../shared/format.js';
  import { live } from '../shared/live.svelte.js';
  import Outcome from '../shared/Outcome.svelte';
  import { single } from '../shared/clicks.js';
  import FormDialog from './FormDialog.svelte';
  import PathField from './PathField.svelte';

  const MAX_PROBLEMS = 200;
  const action = new Action();
  let isAdding = $state(false);
  let path = $state('');
  const { sources, problems } = $derived(live.list);

  function showAddDialog() {
    isAdding = true;
    path = '';
  }

  async function add() {
    await api.addSource(path.trim());
    action.clear();
  }

  async function remove(path: string) {
    await api.removeSource(path);
    return `No longer following ${path}. Nothing there was changed.`;
  }
</script>

<div class="scroll stack padded">
  {#if problems.length}<section class="stack problems">
      <h3>{count(problems.length, 'problem')}</h3>
      <ul class="lines">
        {#each problems.slice(0, MAX_PROBLEMS) as problem, index (index)}
          <li>
            <p class="prose bad">{problem.message}</p>
            <p class="prose muted">{problem.source}</p>
          </li>
        {/each}
      </ul>
      {#if problems.length > MAX_PROBLEMS}<p class="muted">These are the first {MAX_PROBLEMS}.</p>{/if}
    </section>{/if}
  <section class="stack">
    <div class="bar">
      <h3 class="grow">Followed files and folders</h3>
      {#if live.isPermitted('add_source')}<button onclick={showAddDialog}>Add source…</button>{/if}
    </div>
    <ul class="lines">
      {#each sources as source, index (index)}
        <li class="bar">
          <span class="prose grow">{source.path}</span>
          {#if !source.exists}<span class="tag warning">not found</span>{/if}
          {#if !source.added}
            <span class="tag muted">read by kubectl</span>
          {:else if live.isPermitted('remove_source')}
            <button
              class="small"
              aria-label="Remove {source.path}"
              onclick={single(() => action.run(() => remove(source.path)))}
            >
              Remove
            </button>
          {/if}
        </li>
      {/each}
    </ul>
    <Outcome {action} />
    {#if !problems.length}<p class="muted">No problems</p>{/if}
  </section>
</div>

{#if isAdding}
  <FormDialog title="Add a source" verb="Add" ready={!!path.trim()} submit={add} onclose={() => (isAdding = false)}>
    <PathField label="Path of a file or folder" purposes={['file', 'folder']} bind:value={path} />
    <p class="muted">
      Each file stands alone, so its names cannot clash with another's. Opening one of its contexts runs that context's
      login plugin.
    </p>
  </FormDialog>
{/if}
