<!-- A ConfigMap or a Secret as a form of keys. Its preview offers to restart the workloads that use it. -->
<script lang="ts" module>
  /** The unsaved edits of each object, so that closing the dialog loses nothing. They are never stored. */
  const unsavedEdits: Record<string, Edits | undefined> = {};
</script>

<script lang="ts">
  import { untrack } from 'svelte';
  import * as api from 'tauri-plugin-kubetend-api';
  import { Action, count, Dialog, live, Outcome } from 'tauri-plugin-kubetend-api/svelte';
  import { Batch } from '../change/batch.svelte.js';
  import Review from '../change/Review.svelte';
  import ObjectPath from '../shell/ObjectPath.svelte';
  import { changedKeys, mistakeIn, readEntries, withEdits, type Edits, type Entry } from './entries.js';
  import KeyRow from './KeyRow.svelte';

  const props: { resource: string; id: api.RowId; onclose: () => void } = $props();
  const { resource, id, onclose } = untrack(() => ({ ...props }));
  const { context, namespace, name } = id;
  const object = { resource, namespace, name };
  const formKey = JSON.stringify([context, live.byId.get(context)?.server, object]);
  const isSecret = resource === 'secrets';
  const reading = new Action();
  const batch = new Batch();
  let form = $state<{ entries: Entry[]; storedKeys: string[]; resourceVersion: string; isRevealed: boolean }>();
  let isReviewing = $state(false);
  let restart = $state(false);
  const keys = $derived(form ? changedKeys(form.storedKeys, form.entries) : {});
  const changeCount = $derived(Object.keys(keys).length);
  const edits = $derived(changeCount ? { keys, resourceVersion: form?.resourceVersion } : undefined);
  const mistake = $derived(form && mistakeIn(form.entries));
  const hasWorkloads = $derived(
    batch.previews.some(({ consequences }) => consequences.some(({ kind }) => kind === 'notRestarted')),
  );
  const isOutdated = $derived(batch.items.some(({ error }) => error?.code === 'conflict'));

  /** Reads the object, and lays `edits` over it. They keep their version, so that a conflict is still noticed. */
  async function read(reveal: boolean, edits?: Edits) {
    const stored = readEntries((await api.readObject(context, object, reveal)).text, isSecret);
    const storedKeys = stored.entries.map(({ key }) => key);
    const resourceVersion = edits?.resourceVersion ?? stored.resourceVersion;
    form = { entries: withEdits(stored.entries, edits?.keys ?? {}), storedKeys, resourceVersion, isRevealed: reveal };
  }

  async function previewAgainstLatest() {
    await reading.run(() => read(!!form?.isRevealed, { keys }));
    preview();
  }

  function preview() {
    const { resourceVersion, isRevealed: reveal } = form ?? {};
    const change = { action: 'setKeys' as const, ...object, keys, resourceVersion, restart, reveal };
    void batch.preview([{ context, title: `change ${name}`, change }]);
  }

  function review(event: SubmitEvent) {
    event.preventDefault();
    isReviewing = true;
    preview();
  }

  function leaveReview() {
    if (batch.isComplete) return discard();
    if (batch.isSending) return onclose();
    batch.clear();
    isReviewing = false;
  }

  function discard() {
    unsavedEdits[formKey] = undefined;
    form = undefined;
    onclose();
  }

  void reading.run(() => read(false, unsavedEdits[formKey]));
  $effect(() => {
    if (form) unsavedEdits[formKey] = edits;
  });
</script>

{#snippet options()}
  {#if restart || hasWorkloads}
    <label>
      <input type="checkbox" bind:checked={restart} onchange={preview} />Restart the workloads that use it, so that they
      read the new values
    </label>
  {/if}
  {#if isOutdated}
    <p class="warning">Preview again to keep their other keys. Where you both changed a key, yours replaces theirs.</p>
  {/if}
{/snippet}

{#if isReviewing}
  <Review
    {batch}
    title="Save: {name}"
    verb={restart ? 'Save and restart' : 'Save'}
    contexts={[context]}
    children={options}
    onagain={isOutdated ? previewAgainstLatest : preview}
    onclose={leaveReview}
  />
{:else}
  <Dialog label="Keys of {name}" {onclose} wide>
    <form class="stack" onsubmit={review}>
      <div class="bar">
        <h2>Keys</h2>
        <ObjectPath {context} {namespace} {name} />
        <span class="grow"></span>
        {#if isSecret && live.isPermitted('reveal_secret')}
          <button
            type="button"
            disabled={!form || reading.busy}
            onclick={() => reading.run(() => read(!form?.isRevealed, edits))}
          >
            {form?.isRevealed ? 'Hide' : 'Reveal'}
          </button>
        {/if}
      </div>
      <Outcome action={reading} />
      {#if form}
        <ul>
          {#each form.entries as entry, index (entry)}
            <!-- The row changes the entry's fields, and never replaces it. -->
            <KeyRow bind:entry={() => entry, () => {}} onremove={() => form?.entries.splice(index, 1)} />
          {/each}
        </ul>
      {/if}
      {#if mistake}<p class="prose bad" role="alert">{mistake}</p>{/if}
      <div class="bar">
        <button type="button" disabled={!form} onclick={() => form?.entries.push({ key: '', value: { text: '' } })}>
          Add a key
        </button>
        <span class="grow muted">{changeCount ? `${count(changeCount, 'key')} changed` : ''}</span>
        {#if changeCount}<button type="button" onclick={discard}>Discard</button>{/if}
        <button type="button" onclick={onclose}>Close</button>
        <button class="primary" disabled={!changeCount || !!mistake}>Preview…</button>
      </div>
    </form>
  </Dialog>
{/if}

<style>
  ul {
    max-height: 52vh;
    padding: 2px;
    overflow: auto;
  }
</style>
