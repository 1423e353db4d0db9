<!-- An object's YAML, or a text to apply. Its text belongs to the draft, which outlives every error here. -->
<script lang="ts">
  import { openSearchPanel } from '@codemirror/search';
  import { onMount, tick, untrack } from 'svelte';
  import * as api from 'tauri-plugin-kubetend-api';
  import { live } from 'tauri-plugin-kubetend-api/parts/shared/live.svelte.js';
  import { shown } from 'tauri-plugin-kubetend-api/parts/shared/chord.js';
  import Strip from 'tauri-plugin-kubetend-api/parts/shared/Strip.svelte';
  import { Batch } from '../change/batch.svelte.js';
  import Locked from 'tauri-plugin-kubetend-api/parts/shared/Locked.svelte';
  import Review from '../change/Review.svelte';
  import Subject from '../shell/Subject.svelte';
  import type { Draft } from '../state/draft.svelte.js';
  import { holds } from 'tauri-plugin-kubetend-api/parts/shared/holds.js';
  import { copyWithNotice, notices } from '../state/notices.svelte.js';
  import { getWorkspace } from '../state/workspace.svelte.js';
  import { documentsOf } from './files.js';
  import { Helper, type Help } from './help.js';
  import Refusal from './Refusal.svelte';
  import Target from './Target.svelte';
  import { Editor } from './view.js';

  let { draft }: { draft: Draft } = $props();
  const [{ dock }, batch, helper] = [getWorkspace(), new Batch(), new Helper(() => draft.contexts[0])];
  const [context = ''] = $derived(draft.contexts);
  const object = $derived(draft.object && { ...draft.object, namespace: draft.namespace });
  const gone = $derived(draft.contexts.filter((id) => !live.byId.has(id)));
  let [element, picker] = $state<[HTMLElement?, HTMLInputElement?]>([]);
  let editor: Editor;
  let [error, help, forbidden] = $state.raw<[api.Failure?, Help?, string?]>([]);
  let settled = $state.raw<Record<string, api.Side>>({});
  let [isReading, isReviewing, isForced] = $state([false, false, false]);
  let helpTimer: ReturnType<typeof setTimeout>;
  const mayPreview = $derived(
    draft.isTouched && !!draft.contexts.length && !gone.length && !forbidden && !batch.isStale,
  );

  onMount(() => {
    if (!element) return;
    editor = new Editor(element, draft.text, {
      label: `YAML of ${draft.title}`,
      hint: object ? '' : 'Paste or type YAML or JSON, or open files.',
      complete: helper.complete,
      onpreview: () => mayPreview && preview(),
      onupdate({ docChanged, selectionSet, state }) {
        if (docChanged) draft.text = state.doc.toString();
        // A conflict's values are those of the text as it was.
        if (docChanged && error && (!draft.isTouched || error.code === 'conflict')) queueMicrotask(refuse);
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
    if (dock.shows(draft)) untrack(() => editor.view.focus());
  });

  const isLocked = $derived(!!live.byId.get(context)?.lock);
  $effect(() => {
    if (!object || isLocked || holds.has(context)) return;
    api.checkChanges(context, object).then(
      ({ edit }) => (forbidden = edit),
      () => {},
    );
  });

  function refuse(failure?: api.Failure) {
    error = failure?.code === 'contextLocked' ? undefined : failure;
    editor.mark(error?.remarks ?? []);
    const line = error?.remarks?.find(({ line }) => line)?.line;
    if (line) editor.goTo(line);
  }

  async function read(reveal: boolean) {
    if (!object) return;
    isReading = true;
    try {
      if (holds.has(context)) holds.release(context);
      const { text } = await api.readObject(context, object, reveal);
      if (draft.isTouched) return notices.tell('It was not read again, since that would replace what you have typed');
      [draft.original, draft.text, draft.revealed] = [text, text, reveal];
      editor.reset(text);
      refuse();
      await tick();
      if (dock.shows(draft)) editor.view.focus();
    } catch (failure) {
      refuse(failure as api.Failure);
    } finally {
      isReading = false;
    }
  }

  async function preview(how: { force?: boolean; settle?: Record<string, api.Side> } = {}) {
    const { original, text, revealed: reveal, namespace } = draft;
    const done = batch.items.flatMap(({ record }) => record?.context ?? []);
    [settled, isForced] = [how.settle ?? {}, !!how.force];
    const change: api.Change = object
      ? { action: 'edit', ...object, original, text, reveal, settle: settled }
      : { action: 'apply', text, namespace: namespace.trim(), force: isForced };
    if (!isReviewing) batch.clear();
    const contexts = draft.contexts.filter((id) => !isReviewing || !done.includes(id));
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
    const failure = batch.isSpent ? batch.items.find(({ error }) => error)?.error : error;
    isReviewing = false;
    batch.clear();
    refuse(failure);
    void tick().then(() => editor.view.focus());
  }

  function finish() {
    draft.original = draft.text;
    dock.close(draft);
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
  {#if object}<Subject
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
    {const why = $derived(draft.isTouched ? 'That would replace what you have typed' : undefined)}
    {#if object.resource === 'secrets' && live.may('reveal_secret')}
      <button disabled={draft.isTouched || isReading} title={why} onclick={() => read(!draft.revealed)}>
        {draft.revealed ? 'Hide' : 'Reveal'}
      </button>
    {/if}
    <button disabled={draft.isTouched || isReading} title={why} onclick={() => read(draft.revealed)}>Read again</button>
  {/if}
  <button title={shown('Mod+f')} onclick={() => openSearchPanel(editor.view)}>Search</button>
  <button onclick={() => copyWithNotice(draft.text, 'the text')}>Copy</button>
  <button class="primary" disabled={!mayPreview} title={shown('Mod+s')} onclick={() => preview()}>
    {batch.isStale ? 'Asking…' : 'Preview…'}
  </button>
</div>
{#each gone as id (id)}
  <Strip
    tone="warning"
    headline={live.absence(id)}
    detail="Your text stays here, to be copied, or sent if the context comes back."
  />
{/each}
{#if draft.contexts.length === 1}<Locked {context} />{/if}
{#if forbidden}<Strip tone="warning" headline="You cannot save this" detail={forbidden} />{/if}
{#if error}
  <Refusal
    {error}
    {settled}
    onsettle={settle}
    onforce={() => preview({ force: true })}
    ongo={(line) => editor.goTo(line)}
  />
{/if}
<div class="text" bind:this={element} inert={!!object && !draft.original}></div>
<p class="help" role="note" aria-label="Field help" title={help?.description}>
  {#if isReading}
    <span class="muted">Reading it from the server…</span>
  {:else if help}
    <code>{help.name}</code> <span class="tag muted">{help.type}</span> <span class="muted">{help.description}</span>
  {:else}
    <span class="muted">
      <kbd>Ctrl Space</kbd> completes a field. <kbd>{shown('Mod+s')}</kbd> shows what would change, and sends nothing yet.
    </span>
  {/if}
</p>

{#if isReviewing}
  <Review
    {batch}
    title={object ? `Save: ${draft.title}` : `Apply${isForced ? ', with force' : ''}`}
    verb={object ? 'Save' : 'Apply'}
    contexts={draft.contexts}
    isDrastic={isForced}
    onagain={() => preview({ force: isForced })}
    ondone={finish}
    onclose={leaveReview}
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
