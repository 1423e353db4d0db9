<!-- For a change that Argo CD or Flux would put back: offers to pause the owner first, and gives the patch to commit. -->
<script lang="ts">
  import { untrack } from 'svelte';
  import type { Owner } from 'tauri-plugin-kubetend-api';
  import { ContextName, count, live, Locked } from 'tauri-plugin-kubetend-api/svelte';
  import type { Batch } from '../change/batch.svelte.js';
  import ItemView from '../change/ItemView.svelte';
  import { capitalised } from '../lib/format.js';
  import { hasProduction } from '../state/production.js';
  import type { Pause } from './pause.svelte.js';
  import SourcePatch from './SourcePatch.svelte';

  /** Each takes a few watchers to find its owner. */
  const MAX_OBJECTS = 20;
  let { batch, pause }: { batch: Batch; pause: Pause } = $props();
  const managed = $derived(
    batch.items.flatMap(({ request: { context }, preview }) =>
      (preview?.managed ?? []).map(({ patch, ...id }) => {
        const object = { context, ...id };
        return { object, patch, key: JSON.stringify(object) };
      }),
    ),
  );
  /** The changes without a patch, as those of one Helm release, all get the same advice. */
  const shown = $derived(
    managed.filter(({ patch }, index) => patch || !batch.isHelm || index === 0).slice(0, MAX_OBJECTS),
  );
  let ownerByKey = $state<Record<string, Owner | null>>({});
  const owners = $derived(shown.map(({ key }) => ownerByKey[key]));
  const ownerCount = $derived(new Set(owners.map((owner) => JSON.stringify(owner?.target))).size);
  const owner = $derived(ownerCount === 1 ? owners[0] : undefined);
  const ownerJson = $derived(JSON.stringify(owner?.target));
  const mayPause = $derived(owner?.status?.mode === 'automatic' || pause.batch.isCommitted);

  function previewPause() {
    if (shown[0] && owner?.target) pause.preview(shown[0].object, owner.target);
  }

  // The choice stays while the change is previewed again, during which its owner is not known.
  $effect(() => {
    const isKnown = !batch.isStale && batch.items.some(({ preview }) => preview) && !owners.includes(undefined);
    if (isKnown && !mayPause) pause.isChosen = false;
  });

  const pausedOwnerJson = $derived(pause.isChosen ? ownerJson : undefined);
  $effect(() => {
    const isWanted = !!pausedOwnerJson;
    untrack(() => {
      if (pause.batch.isSending || pause.batch.isComplete) return;
      if (isWanted) previewPause();
      else pause.batch.clear();
    });
  });
</script>

{#if managed.length}
  <section class="stack" aria-label="Make it last">
    <h3>Make it last</h3>
    {#if owner?.target && mayPause}
      {const { context, namespace } = $derived(owner.target)}
      <label>
        <input
          type="checkbox"
          bind:checked={pause.isChosen}
          disabled={batch.isCommitted || pause.batch.isSending || pause.batch.isComplete}
        />
        <span class="prose">
          Pause the {owner.kind} <strong>{owner.name}</strong>{context === shown[0]?.object.context
            ? ''
            : ` in ${live.labelOf(context)}`} first.
          {#if !pause.batch.isCommitted}<span class="muted">
              Otherwise it reverts this {owner.correctsDrift ? 'when it next reconciles' : 'with the next revision'}.
            </span>{/if}
        </span>
      </label>
      {#if owner.note}<p class="prose warning">{capitalised(owner.note)}.</p>{/if}
      {#if pause.isChosen}
        {#if context !== shown[0]?.object.context && hasProduction(context, [namespace])}<p class="bar">
            <span class="production">Production</span><ContextName id={context} />
          </p>{/if}
        <Locked {context} {namespace} onunlock={previewPause} />
        {#if pause.hasFailed}
          <p class="prose">
            Your change was not sent. <button type="button" class="link" onclick={previewPause}>
              Preview the pause again
            </button>
          </p>
        {/if}
        <ul>
          {#each pause.batch.items as item (item)}<ItemView batch={pause.batch} {item} isCompact />{/each}
        </ul>
        {#if pause.batch.refusal}<p class="prose bad" role="alert">{pause.batch.refusal.message}</p>{/if}
        {#if pause.batch.isComplete}<p class="prose">The pause stays under Problems until you resume it.</p>{/if}
      {/if}
    {:else if owner}
      <p class="prose">
        The {owner.kind} <strong>{owner.name}</strong>
        {owner.status?.mode === 'manual'
          ? 'reverts this when someone syncs it.'
          : 'is suspended, and reverts this once it is resumed.'}
      </p>
    {:else if owners.every((owner) => owner === null)}
      <p class="prose">Its owner is in no ticked context, so it cannot be paused from here.</p>
    {:else if !owners.includes(undefined)}
      <p class="prose">These objects have {count(ownerCount, 'owner')}. Pause each on the GitOps page first.</p>
    {/if}
    {#each shown as { object, patch, key } (key)}
      <SourcePatch {object} {patch} isOpen={batch.isCommitted} onowner={(owner) => (ownerByKey[key] = owner)} />
    {/each}
    {#if managed.length > shown.length && !batch.isHelm}
      <p class="muted">{count(managed.length - shown.length, 'more managed object')} may have other owners.</p>
    {/if}
  </section>
{/if}

<style>
  section {
    margin-top: var(--s2);
    padding: var(--s3);
    border-radius: var(--radius);
    background: var(--surface);
  }
  h3 {
    color: var(--text);
    font-size: 1em;
  }
  label {
    align-items: baseline;
    height: auto;
    white-space: normal;
  }
  strong {
    font-weight: 600;
  }
</style>
