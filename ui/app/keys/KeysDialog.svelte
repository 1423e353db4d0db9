<!-- A ConfigMap or a Secret as a form of keys. Its preview offers to restart the workloads that use it. -->
<script lang="ts" module>
  /** The unsaved form of each object, so that closing the dialog loses nothing. They are never stored. */
  const unsavedForms: Record<string, Form | undefined> = {};

  interface Form {
    entries: Entry[];
    storedKeys: string[];
    resourceVersion: string;
    isRevealed: boolean;
  }
</script>

<script lang="ts">
  import { onDestroy, untrack } from 'svelte';
  import * as api from 'tauri-plugin-kubetend-api';
  import { Action, count, Dialog, live, Outcome } from 'tauri-plugin-kubetend-api/svelte';
  import { Batch } from '../change/batch.svelte.js';
  import Review from '../change/Review.svelte';
  import ObjectPath from '../shell/ObjectPath.svelte';
  import { changedKeys, mistakeIn, readEntries, type Entry } from './entries.js';
  import KeyRow from './KeyRow.svelte';

  const props: { resource: string; id: api.RowId; onclose: () => void } = $props();
  const { resource, id, onclose } = untrack(() => ({ ...props }));
  const { context, namespace, name } = id;
  const object = { resource, namespace, name };
  const formKey = JSON.stringify([live.byId.get(context)?.server, object]);
  const isSecret = resource === 'secrets';
  const reading = new Action();
  const batch = new Batch();
  let form = $state(unsavedForms[formKey]);
  let isReviewing = $state(false);
  let restart = $state(false);
  const keys = $derived(form ? changedKeys(form.storedKeys, form.entries) : {});
  const changeCount = $derived(Object.keys(keys).length);
  const mistake = $derived(form && mistakeIn(form.entries));
  const hasUsers = $derived(
    batch.previews.some(({ consequences }) => consequences.some(({ kind }) => kind === 'notRestarted')),
  );
  const isOutdated = $derived(batch.items.some(({ error }) => error?.code === 'conflict'));

  /** Reads the object, and lays the edits so far over it. */
  async function read(isRevealed: boolean) {
    const { text } = await api.readObject(context, object, isRevealed);
    const { resourceVersion, entries } = readEntries(text, isSecret);
    const edits = keys;
    const storedKeys = entries.map(({ key }) => key);
    const kept = entries.filter(({ key }) => edits[key] !== null);
    const edited = kept.map((entry) =>
      Object.hasOwn(edits, entry.key) ? { ...entry, value: edits[entry.key] ?? null } : entry,
    );
    const added = Object.entries(edits).flatMap(([key, value]) =>
      value && !storedKeys.includes(key) ? { key, value } : [],
    );
    form = { entries: [...edited, ...added], storedKeys, resourceVersion, isRevealed };
  }

  async function previewAgainstLatest() {
    await reading.run(() => read(!!form?.isRevealed));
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
    if (batch.isSending || batch.isComplete) return onclose();
    batch.clear();
    isReviewing = false;
  }

  if (!unsavedForms[formKey]) void reading.run(() => read(false));
  onDestroy(() => (unsavedForms[formKey] = changeCount && !batch.isComplete ? $state.snapshot(form) : undefined));
</script>

{#snippet options()}
  {#if restart || hasUsers}
    <label>
      <input type="checkbox" bind:checked={restart} onchange={preview} />Restart the workloads that use it, so that they
      read the new values
    </label>
  {/if}
  {#if isOutdated}
    <p><button type="button" onclick={previewAgainstLatest}>Preview my changes against its latest version</button></p>
  {/if}
{/snippet}

{#if isReviewing}
  <Review
    {batch}
    title="Save: {name}"
    verb={restart ? 'Save and restart' : 'Save'}
    contexts={[context]}
    children={options}
    onagain={preview}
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
            onclick={() => reading.run(() => read(!form?.isRevealed))}
          >
            {form?.isRevealed ? 'Hide' : 'Reveal'}
          </button>
        {/if}
      </div>
      <Outcome action={reading} />
      {#if form}
        <ul>
          {#each form.entries as entry, index (entry)}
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
        {#if changeCount}<button type="button" onclick={() => ((form = undefined), onclose())}>Discard</button>{/if}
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
