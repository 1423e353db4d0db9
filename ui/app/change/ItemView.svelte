<!-- One preview of a batch, and then its result. -->
<script lang="ts">
  import type { Effect, ObjectPreview } from 'tauri-plugin-kubetend-api';
  import { copy, count } from 'tauri-plugin-kubetend-api/svelte';
  import MissingRuleLink from '../access/MissingRuleLink.svelte';
  import { shortenHashes } from '../gitops/resources.js';
  import { capitalised } from '../lib/format.js';
  import type { Batch, Item } from './batch.svelte.js';
  import Consequences from './Consequences.svelte';
  import Diff from './Diff.svelte';
  import { groupLabel } from './outcomes.js';
  import Results from './Results.svelte';

  const EFFECTS: Record<Effect, string> = {
    created: 'new',
    changed: 'changed',
    unchanged: 'unchanged',
    deleted: 'deleted',
    evicted: 'to be evicted',
    unchecked: 'a dry run is possible only once the objects that it needs exist',
  };
  /** An object that has no dry run is still known to be new or changed. */
  const expectedEffect = ({ effect, exists }: ObjectPreview): Effect => {
    if (effect !== 'unchecked') return effect;
    return exists ? 'changed' : 'created';
  };
  const describe = (object: ObjectPreview) =>
    object.effect === 'unchecked' ? `${EFFECTS[expectedEffect(object)]}; ${EFFECTS.unchecked}` : EFFECTS[object.effect];
  /** With `isCompact`, no diff is open at first. */
  let { batch, item, isCompact = false }: { batch: Batch; item: Item; isCompact?: boolean } = $props();
  const { preview, error, request } = $derived(item);
  const isAlone = $derived(batch.items.length === 1);
  const results = $derived(batch.resultsOf(item));
  /** Most objects of a release stay as they are, so those are only counted. */
  const listed = $derived((preview?.objects ?? []).filter(({ effect }) => effect !== 'unchanged' || !batch.isHelm));
  /** Deletions come first, so that a long list does not bury them. */
  const objects = $derived(listed.toSorted((a, b) => Number(b.effect === 'deleted') - Number(a.effect === 'deleted')));
  const unchangedCount = $derived((preview?.objects.length ?? 0) - objects.length);
  const isLocked = $derived(error?.code === 'contextLocked');
  let opened = $state<Record<number, boolean>>({});
  let isCopied = $state(false);
  const opensByItself = (effect: Effect) =>
    isAlone &&
    !isCompact &&
    request.change.action !== 'drain' &&
    (effect === 'changed' ? objects.length < 20 : effect !== 'deleted' && objects.length < 2);
  const { word, tone } = $derived.by(() => {
    if (results.length) return groupLabel(results);
    if (isLocked) return { word: 'Locked', tone: 'warning' };
    if (error) return { word: error.code === 'forbidden' ? 'Forbidden' : 'Refused', tone: 'bad' };
    if (item.position !== undefined) return { word: 'Sending', tone: 'done' };
    if (!preview) return { word: 'Running the dry run', tone: 'done' };
    if (item.changesNothing) return { word: 'Nothing to change', tone: 'done' };
    if (batch.refusal) return { word: 'Not sent', tone: 'bad' };
    const tried = objects.filter(({ effect }) => effect !== 'unchecked').length;
    if (tried < objects.length) return { word: `Dry run passed for ${tried} of ${objects.length}`, tone: 'warning' };
    return { word: 'Dry run passed', tone: 'good' };
  });
</script>

<li class="stack">
  <div class="bar">
    <strong class="grow prose">{capitalised(shortenHashes(preview?.summary ?? request.title))}</strong>
    <span class="state {tone}" role="status">{word}</span>
  </div>
  {#if error && !isLocked}
    <div class="bad" role="alert">
      <p class="prose">{capitalised(error.message)}</p>
      {#each error.remarks?.filter(({ message }) => !error.message.includes(message)) ?? [] as { line, message }, index (index)}
        <p class="remark prose">{line ? `Line ${line}: ` : ''}{message}</p>
      {/each}
      <MissingRuleLink context={request.context} message={error.message} />
    </div>
  {/if}
  {#if results.length}
    <Results objects={results} />
  {:else if preview && !error}
    {#each preview.warnings as warning (warning)}
      <p class="note"><span class="tag warning">Warning</span><span class="prose grow">{capitalised(warning)}</span></p>
    {/each}
    {#if !item.changesNothing}
      {#each preview.irreversible as loss (loss)}
        <p class="note">
          <span class="tag bad">{preview.undoable ? 'What an undo cannot restore' : 'Cannot be undone'}</span><span
            class="prose grow"
          >
            {loss}
          </span>
        </p>
      {/each}
    {/if}
    <Consequences consequences={preview.consequences} />
    {#each objects as object, index (index)}
      {const { title, diff } = $derived(object)}
      {const effect = $derived(expectedEffect(object))}
      {const isOpen = $derived(opened[index] ?? opensByItself(effect))}
      {#if diff && objects.length === 1 && opensByItself(effect)}
        <Diff {diff} />
      {:else if diff}
        <details open={isOpen} ontoggle={(event) => (opened[index] = event.currentTarget.open)}>
          <summary class="prose">
            {#if objects.length > 1}{title}
              <span class={effect === 'deleted' ? 'bad' : 'muted'}>{describe(object)}</span>{:else}<span class="muted">
                {effect === 'deleted' ? 'What is deleted' : 'What changes'}
              </span>{/if}
          </summary>
          {#if isOpen}<Diff {diff} />{/if}
        </details>
      {:else if objects.length > 1}
        <p class="plain prose">{title} <span class="muted">{describe(object)}</span></p>
      {/if}
    {/each}
    {#if unchangedCount}<p class="plain muted">{count(unchangedCount, 'object')} unchanged</p>{/if}
    {#if isAlone && preview.command && !item.changesNothing}
      <div class="bar muted">
        <code class="clip" title={preview.command}>{preview.command}</code>
        <button
          type="button"
          class="link"
          aria-label="Copy the {batch.isHelm ? 'helm' : 'kubectl'} command"
          onclick={() => copy(preview.command).then(() => (isCopied = true))}
        >
          {isCopied ? 'Copied' : 'Copy'}
        </button>
      </div>
    {/if}
  {/if}
</li>

<style>
  li {
    padding: var(--s3) 0;
    border-top: 1px solid var(--line);
  }
  li:first-child {
    border: 0;
  }
  strong {
    font-weight: 600;
  }
  .note {
    display: flex;
    gap: var(--s2);
    align-items: baseline;
  }
  .remark,
  .plain {
    padding-left: 14px;
  }
  summary {
    cursor: pointer;
  }
  details[open] summary {
    margin-bottom: var(--s1);
  }
</style>
