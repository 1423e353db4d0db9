<script lang="ts">
  import * as api from '../api/index.js';
  import { count, messageOf } from '../shared/format.js';
  import { live } from '../shared/live.svelte.js';
  import Form from './Form.svelte';
  import { getPanel } from './shared.svelte.js';

  let { contexts, onclose }: { contexts: string[]; onclose: () => void } = $props();
  const panel = getPanel();
  let prune = $state(false);
  const names = $derived(contexts.map(live.name).join(', '));
</script>

<Form
  title="Delete {contexts.length > 1 ? count(contexts.length, 'context') : names}?"
  verb="Delete"
  dangerous
  {onclose}
  submit={() => panel.edit({ action: 'delete', contexts, prune })}
>
  {#if contexts.length > 1}<p class="prose">{names}</p>{/if}
  {#await api.previewDelete(contexts) then { watchers, clusters, users }}
    {const unused = $derived([...clusters.map((name) => `cluster ${name}`), ...users.map((name) => `user ${name}`)])}
    <p>
      {watchers ? count(watchers, 'watcher') : 'No watcher'} will stop. The file is backed up, and you can undo this.
    </p>
    {#if unused.length}
      <label>
        <input type="checkbox" bind:checked={prune} /><span class="prose">
          Also remove what nothing else uses: {unused.join(', ')}
        </span>
      </label>
    {/if}
  {:catch error}
    <p class="outcome bad" role="alert">{messageOf(error)}</p>
  {/await}
</Form>
