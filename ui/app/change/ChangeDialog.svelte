<!-- A change to the chosen rows: its options, and a preview that follows them. -->
<script lang="ts">
  import { untrack } from 'svelte';
  import type { Change } from 'tauri-plugin-kubetend-api';
  import { count } from 'tauri-plugin-kubetend-api/svelte';
  import { APPLICATIONS } from '../gitops/resources.js';
  import ReleaseOffer from '../helm/ReleaseOffer.svelte';
  import type { RequestedChange } from '../state/shell.svelte.js';
  import { Batch } from './batch.svelte.js';
  import DeleteOptions from './DeleteOptions.svelte';
  import DrainOptions from './DrainOptions.svelte';
  import ImageOptions from './ImageOptions.svelte';
  import Review from './Review.svelte';
  import Revisions from './Revisions.svelte';
  import ScaleOptions from './ScaleOptions.svelte';
  import SyncOptions from './SyncOptions.svelte';

  let { asked, onclose }: { asked: RequestedChange; onclose: () => void } = $props();
  const { action, verb, resource, rows, continued, ruleAction } = untrack(() => asked);
  const batch = new Batch();
  const [row] = rows;
  const contexts = [...new Set(rows.map(({ context }) => context))];
  const needsOptions = action === 'scale' || action === 'setImage' || (action === 'rollback' && rows.length === 1);
  const hasForm =
    (['scale', 'setImage', 'delete', 'drain', 'rollback'].includes(action) && resource !== 'namespaces') ||
    (action === 'sync' && resource === APPLICATIONS) ||
    !!ruleAction?.description;
  /** Undefined while the form is incomplete. */
  let options = $state.raw<object | undefined>(needsOptions ? undefined : {});
  const onchange = (chosen?: object) => (options = chosen);
  let remainingRows = rows;

  function preview() {
    if (!options) return;
    remainingRows = remainingRows.filter((_, index) => !batch.hasSucceeded(batch.items[index]));
    const requests = remainingRows.map(({ context, namespace, name }) => ({
      context,
      title: `${verb} ${[namespace, name].filter(Boolean).join('/')}`,
      change: { action, resource, namespace, name, actionName: ruleAction?.name, ...options } as Change,
    }));
    void batch.preview(requests);
  }

  batch.followOptions(() => options, preview);
</script>

{#snippet form()}
  {#if row}
    {#if action === 'scale'}<ScaleOptions {resource} {row} {onchange} />
    {:else if action === 'setImage'}<ImageOptions {resource} {row} {onchange} />
    {:else if action === 'delete'}<DeleteOptions hasGrace={resource === 'pods'} {onchange} />
    {:else if action === 'drain'}<DrainOptions {continued} {onchange} />
    {:else if action === 'sync'}<SyncOptions {onchange} />
    {:else if ruleAction}<p class="prose muted">{ruleAction.description}</p>
    {:else if rows.length === 1}<ReleaseOffer workload={{ ...row, resource }} /><Revisions
        {resource}
        {row}
        {onchange}
      />
    {:else}<p class="muted">Each is rolled back to its previous revision.</p>{/if}
  {/if}
{/snippet}

<Review
  {batch}
  title="{verb}: {rows.length > 1 ? count(rows.length, 'object') : row?.name}"
  {verb}
  {contexts}
  isDrastic={action === 'delete' || action === 'drain'}
  children={hasForm ? form : undefined}
  onagain={preview}
  {onclose}
/>
