<!-- Shows what deleting the contexts would do. -->
<script lang="ts">
  import * as api from '../api/index.js';
  import { count, messageOf } from '../shared/format.js';
  import { live } from '../shared/live.svelte.js';
  import { joinNames } from './join-names.js';

  let { contexts, prune = $bindable() }: { contexts: string[]; prune: boolean } = $props();
  let preview = $state.raw<api.DeletePreview>();
  let failure = $state('');
  const production = $derived(contexts.filter((id) => live.byId.get(id)?.production).map(live.labelOf));
  const unusedEntries = $derived([
    ...(preview?.clusters ?? []).map((name) => `cluster ${name}`),
    ...(preview?.users ?? []).map((name) => `user ${name}`),
  ]);

  // The previous preview stays until the next one arrives, so that the dialog does not jump with each checkbox.
  $effect(() => {
    let isCurrent = true;
    api.previewDelete(contexts).then(
      (answer) => {
        if (!isCurrent) return;
        preview = answer;
        failure = '';
      },
      (error: unknown) => {
        if (!isCurrent) return;
        preview = undefined;
        failure = messageOf(error);
      },
    );
    return () => (isCurrent = false);
  });
</script>

{#if production.length}
  <p class="prose bad">{joinNames(production)} {production.length > 1 ? 'are' : 'is'} marked as production.</p>
{/if}
{#if contexts.includes(live.list.currentContext)}
  <p class="warning">
    {live.labelOf(live.list.currentContext)} is the current context. kubectl will need <code>--context</code> until you make
    another one current.
  </p>
{/if}
{#if preview}
  <p>
    {preview.watchers ? count(preview.watchers, 'watcher') : 'No watcher'} will stop. A backup is kept, and you can undo this.
  </p>
  {#if unusedEntries.length}
    <label class="prune">
      <input type="checkbox" bind:checked={prune} />
      <span title={unusedEntries.join('\n')}>Also remove what nothing else uses: {joinNames(unusedEntries)}</span>
    </label>
  {/if}
{:else if failure}
  <p class="outcome bad" role="alert">{failure}</p>
{/if}
