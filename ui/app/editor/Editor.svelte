<!-- An object's YAML, or a text to apply. Its text belongs to the draft, which outlives every error here. -->
<script lang="ts">
  import { openSearchPanel } from '@codemirror/search';
  import { onMount, tick, untrack } from 'svelte';
  import * as api from 'tauri-plugin-kubetend-api';
  import { Banner, formatChord, live, Locked } from 'tauri-plugin-kubetend-api/svelte';
  import { Batch } from '../change/batch.svelte.js';
  import { tally, wasMade } from '../change/outcomes.js';
  import Review from '../change/Review.svelte';
  import ObjectPath from '../shell/ObjectPath.svelte';
  import { changes } from '../state/changes.svelte.js';
  import { draftStore } from '../state/draft-store.svelte.js';
  import type { Draft } from '../state/draft.svelte.js';
  import { copyWithNotice, notices } from '../state/notices.svelte.js';
  import { isLockedIn } from '../state/production.js';
  import { getWorkspace } from '../state/workspace.svelte.js';
  import { documentsOf } from './files.js';
  import { Helper, type Help } from './help.js';
  import MovedContexts from './MovedContexts.svelte';
  import NamespaceNotice from './NamespaceNotice.svelte';
  import { namespaceMismatch } from './namespaces.js';
  import Refusal from './Refusal.svelte';
  import Target from './Target.svelte';
  import { Editor } from './view.js';

  let { draft }: { draft: Draft } = $props();
  const workspace = getWorkspace();
  const { dock } = workspace;
  const batch = new Batch();
  const helper = new Helper(() => draft.contexts[0]);
  const [context = ''] = $derived(draft.contexts);
  const object = $derived(draft.object && { ...draft.object, namespace: draft.namespace });
  const gone = $derived(draft.contexts.filter((id) => !live.byId.has(id)));
  let element = $state<HTMLElement>();
  let picker = $state<HTMLInputElement>();
  let editor: Editor;
  let error = $state.raw<api.Failure>();
  let help = $state.raw<Help>();
  let forbidden = $state<string>();
  let settled = $state.raw<Record<string, api.Side>>({});
  let isReading = $state(false);
  let isReviewing = $state(false);
  let isForced = $state(false);
  let helpTimer: ReturnType<typeof setTimeout>;
  let previewedText = $state<string>();
  /** Whether the text has been sent, and what became of it is not known yet. */
  const isOutcomePending = $derived(batch.isSending || (batch.isChecking && draft.text === previewedText));
  const mayPreview = $derived(
    draft.isDirty && !!draft.contexts.length && !gone.length && !forbidden && !batch.isStale && !isOutcomePending,
  );
  /** What became of the objects, while `error` is that of a commit. */
  let outcome = $state<string>();
  const whyUnsaved = $derived(draftStore.whyUnsaved(draft));
  const viewed = $derived(workspace.tab.place.namespaces);
  const namespaceMismatches = $derived.by(() => {
    if (object || draft.namespace.trim()) return [];
    return batch.previews.flatMap((preview) => namespaceMismatch(preview, viewed) ?? []);
  });

  onMount(() => {
    if (!element) return;
    editor = new Editor(element, draft.text, {
      label: `YAML of ${draft.title}`,
      hint: object ? '' : 'Paste or type YAML or JSON, or open files.',
      complete: helper.complete,
      onpreview: () => mayPreview && preview(),
      onupdate({ docChanged, selectionSet, state }) {
        if (docChanged) draft.setText(state.doc.toString());
        // A conflict's values are those of the text as it was.
        if (docChanged && error && (!draft.isDirty || error.code === 'conflict')) queueMicrotask(refuse);
        if (docChanged && batch.isStale) batch.clear();
        if (!docChanged && !selectionSet) return;
        clearTimeout(helpTimer);
        helpTimer = setTimeout(async () => (help = await helper.help(editor.view.state)), 150);
      },
    });
    if (object && !draft.original) void read(false);
    return () => (clearTimeout(helpTimer), editor.view.destroy());
  });

  $effect(() => {
    if (dock.isShowing(draft)) untrack(() => draft.isRestored || editor.view.focus());
  });

  // The outcome of a commit may come after its review has been closed.
  $effect(() => {
    if (isReviewing || !batch.record || batch.isChecking) return;
    untrack(batch.isComplete ? finish : showFailedCommit);
  });

  /** The text may hold cluster-scoped objects, whose lock the Namespace field does not show. */
  const wasRefusedByLock = $derived(batch.items.some(({ error }) => error?.code === 'contextLocked'));
  const isLocked = $derived(isLockedIn(context, draft.namespace));
  $effect(() => {
    // A draft that was restored at startup must not open a connection until the user focuses it.
    if (draft.isRestored) return;
    if (!object || isLocked || live.isStopped(context)) return;
    api.checkChanges(context, object).then(
      ({ edit }) => (forbidden = edit),
      () => {},
    );
  });

  function showFailedCommit() {
    const { record, results, items } = batch;
    // The reply's own error is out of date if an unknown outcome has become known since.
    const latest = record?.state === 'unknown' ? changes.byId.get(record.id) : record;
    refuse(latest?.error ?? items.find(({ error }) => error)?.error);
    if (results.length > 1 && !results.every(wasMade)) outcome = tally(results);
  }

  function refuse(failure?: api.Failure) {
    outcome = undefined;
    error = failure?.code === 'contextLocked' ? undefined : failure;
    editor.mark(error?.remarks ?? []);
    const line = error?.remarks?.find(({ line }) => line)?.line;
    if (line) editor.goTo(line);
  }

  async function read(reveal: boolean) {
    if (!object) return;
    isReading = true;
    try {
      const { text } = await api.readObject(context, object, reveal);
      if (draft.isDirty) return notices.show('The object was not reloaded, because that would discard your edits');
      draft.original = text;
      draft.text = text;
      draft.revealed = reveal;
      editor.reset(text);
      refuse();
      await tick();
      if (dock.isShowing(draft)) editor.view.focus();
    } catch (failure) {
      refuse(failure as api.Failure);
    } finally {
      isReading = false;
    }
  }

  async function preview(how: { force?: boolean; settle?: Record<string, api.Side> } = {}) {
    const { original, text, revealed: reveal, namespace } = draft;
    const left = batch.items.filter((item) => !batch.hasSucceeded(item)).map(({ request }) => request.context);
    previewedText = text;
    settled = how.settle ?? {};
    isForced = !!how.force;
    const change: api.Change = object
      ? { action: 'edit', ...object, original, text, reveal, settle: settled }
      : { action: 'apply', text, namespace: namespace.trim() || undefined, force: isForced };
    if (!isReviewing) batch.clear();
    const contexts = isReviewing ? left : draft.contexts;
    if (
      !(await batch.preview(
        contexts.map((context) => ({ context, title: object ? `edit ${draft.title}` : 'apply', change })),
      ))
    )
      return;
    const failure = batch.items.find(({ error }) => error && error.code !== 'contextLocked')?.error;
    isReviewing = batch.items.some(({ preview }) => preview) || (!failure && contexts.length > 1);
    refuse(failure);
  }

  function settle(field: string, side: api.Side) {
    settled = { ...settled, [field]: side };
    if (error?.remarks?.every(({ field }) => Object.hasOwn(settled, field))) void preview({ settle: settled });
  }

  function leaveReview() {
    isReviewing = false;
    if (!batch.isCommitted) batch.clear();
    void tick().then(() => editor.view.focus());
  }

  function applyTo(namespace: string) {
    draft.namespace = namespace;
    void preview({ force: isForced });
  }

  /** If the user has typed more since the commit, the editor stays open, and the next save sends only that. */
  function finish() {
    if (previewedText === undefined) return;
    const isAllSaved = draft.text === previewedText;
    if (object || isAllSaved) draft.original = previewedText;
    if (isAllSaved) dock.close(draft);
  }

  async function open(input: HTMLInputElement) {
    const files = [...(input.files ?? [])];
    try {
      const text = await documentsOf(files);
      editor.append(draft.text.trim() ? `${draft.text.endsWith('\n') ? '' : '\n'}---\n${text}` : text);
      refuse();
    } catch (failure) {
      refuse(failure as api.Failure);
    }
    input.value = '';
    editor.view.focus();
  }
</script>

<div class="tools bar">
  {#if object}<ObjectPath
      {context}
      namespace={draft.namespace}
      name="{object.resource.split('.')[0]} / {object.name}"
    />{:else}<Target {draft} />{/if}
  <span class="grow"></span>
  {#if !object}
    <input
      bind:this={picker}
      type="file"
      aria-label="Files to apply"
      multiple
      hidden
      onchange={(event) => open(event.currentTarget)}
    />
    <button onclick={() => picker?.click()}>Open files…</button>
  {:else}
    {const why = $derived(draft.isDirty ? 'That would discard your edits' : undefined)}
    {#if object.resource === 'secrets' && live.isPermitted('reveal_secret')}
      <button disabled={draft.isDirty || isReading} title={why} onclick={() => read(!draft.revealed)}>
        {draft.revealed ? 'Hide' : 'Reveal'}
      </button>
    {/if}
    <button disabled={draft.isDirty || isReading} title={why} onclick={() => read(draft.revealed)}>Read again</button>
  {/if}
  <button title={formatChord('Mod+f')} onclick={() => openSearchPanel(editor.view)}>Search</button>
  <button onclick={() => copyWithNotice(draft.text, 'the text')}>Copy</button>
  <button class="primary" disabled={!mayPreview} title={formatChord('Mod+s')} onclick={() => preview()}>
    {batch.isStale ? 'Asking…' : 'Preview…'}
  </button>
</div>
<MovedContexts {draft} />
{#if draft.contexts.length === 1}<Locked {context} namespace={wasRefusedByLock ? '' : draft.namespace.trim()} />{/if}
{#if forbidden}<Banner tone="warning" headline="You cannot save this" detail={forbidden} />{/if}
{#if isOutcomePending && !isReviewing}
  <Banner
    tone="warning"
    headline={batch.isSending ? 'This text is being sent' : 'This text was sent, and its outcome is unknown'}
    detail="Do not send it again. Once the cluster shows what happened, you see it here and under Changes."
  />
{/if}
{#if error}
  <Refusal
    {error}
    {outcome}
    {settled}
    onsettle={settle}
    onforce={() => preview({ force: true })}
    ongo={(line) => editor.goTo(line)}
  />
{/if}
<div
  class="text"
  bind:this={element}
  inert={!!object && !draft.original}
  onfocusin={() => (draft.isRestored = false)}
></div>
{#if object?.resource === 'secrets' && !draft.revealed}
  <p class="encoding muted">
    Type plain text over &lt;hidden&gt;. For a new key, put base64 under data or plain text under stringData.
  </p>
{/if}
{#if whyUnsaved}<p class="unsaved warning" role="status">
    This text will be lost when you quit, because {whyUnsaved}.
  </p>{/if}
<p class="help" role="note" aria-label="Field help" title={help?.description}>
  {#if isReading}
    <span class="muted">Loading…</span>
  {:else if help}
    <code>{help.name}</code> <span class="tag muted">{help.type}</span> <span class="muted">{help.description}</span>
  {:else}
    <span class="muted">
      <kbd>Ctrl Space</kbd> completes a field. <kbd>{formatChord('Mod+s')}</kbd> shows what would change, and sends nothing
      yet.
    </span>
  {/if}
</p>

{#snippet namespaceNotice()}<NamespaceNotice
    found={namespaceMismatches}
    viewed={viewed ?? []}
    onchoose={applyTo}
  />{/snippet}

{#if isReviewing}
  <Review
    {batch}
    title={object ? `Save: ${draft.title}` : `Apply${isForced ? ', with force' : ''}`}
    verb={object ? 'Save' : 'Apply'}
    contexts={draft.contexts}
    isDrastic={isForced}
    onagain={() => preview({ force: isForced })}
    onclose={leaveReview}
    children={namespaceMismatches.length ? namespaceNotice : undefined}
  />
{/if}

<style>
  .tools.bar {
    padding-block: var(--s1);
  }
  .text {
    flex: 1;
    min-height: 0;
  }
  .encoding,
  .unsaved {
    flex: none;
    padding: var(--s1) var(--s4);
    border-top: 1px solid var(--line);
    font-size: 0.92em;
  }
  .help {
    flex: none;
    height: calc(2.8em + 2 * var(--s1));
    padding: var(--s1) var(--s4);
    overflow: auto;
    border-top: 1px solid var(--line);
    background: var(--surface);
    font-size: 0.92em;
  }
</style>
