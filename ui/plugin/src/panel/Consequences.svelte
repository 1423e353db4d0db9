<!-- What deleting some contexts would bring about. -->
<script lang="ts">
  import * as api from '../api/index.js';
  import { count, messageOf } from '../shared/format.js';
  import { live } from '../shared/live.svelte.js';
  import { listed } from './listed.js';

  let { contexts, prune = $bindable() }: { contexts: string[]; prune: boolean } = $props();
  let preview = $state.raw<api.DeletePreview>();
  let failure = $state('');
  const production = $derived(contexts.filter((id) => live.byId.get(id)?.production).map(live.name));
  const unused = $derived([
    ...(preview?.clusters ?? []).map((name) => `cluster ${name}`),
    ...(preview?.users ?? []).map((name) => `user ${name}`),
  ]);

  // The last preview stays until the next has come, so that the dialog does not jump with each tick.
  $effect(() => {
    let isWanted = true;
    api.previewDelete(contexts).then(
      (answer) => isWanted && ([preview, failure] = [answer, '']),
      (error: unknown) => isWanted && ([preview, failure] = [undefined, messageOf(error)]),
    );
    return () => (isWanted = false);
  });
</script>

{#if production.length}
  <p class="prose bad">{listed(production)} {production.length > 1 ? 'are' : 'is'} marked as production.</p>
{/if}
{#if contexts.includes(live.list.currentContext)}
  <p class="warning">
    {live.name(live.list.currentContext)} is the current context. kubectl will need <code>--context</code> until you make
    another one current.
  </p>
{/if}
{#if preview}
  <p>
    {preview.watchers ? count(preview.watchers, 'watcher') : 'No watcher'} will stop. A backup is kept, and you can undo this.
  </p>
  {#if unused.length}
    <label class="prune">
      <input type="checkbox" bind:checked={prune} />
      <span title={unused.join('\n')}>Also remove what nothing else uses: {listed(unused)}</span>
    </label>
  {/if}
{:else if failure}
  <p class="outcome bad" role="alert">{failure}</p>
{/if}
