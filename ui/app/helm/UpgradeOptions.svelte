<!-- The chart and the values of an upgrade. Each preview runs helm, so it waits for the Preview button. -->
<script lang="ts" module>
  /** The edited values of each release, so that closing the dialog loses nothing. They are never stored. */
  const edits: Record<string, { revision: number; values: string } | undefined> = {};
</script>

<script lang="ts">
  import { untrack } from 'svelte';
  import type { RowId } from 'tauri-plugin-kubetend-api';
  import { Banner, live } from 'tauri-plugin-kubetend-api/svelte';
  import type { Options } from '../change/options.js';
  import { Editor } from '../editor/view.js';
  import SourceWarnings from '../insight/SourceWarnings.svelte';
  import { LiveInsight } from '../state/insight.svelte.js';

  let { release, onchange }: Pick<Options, 'onchange'> & { release: RowId } = $props();
  let chart = $state('');
  let version = $state('');
  /** The revision whose values are edited. It is set by Reveal. */
  let revealedRevision = $state<number>();
  let values = $state<string>();
  let isPreviewed = $state(false);
  const insight = new LiveInsight<'release'>(() => ({
    about: 'release',
    ...release,
    reveal: revealedRevision ? [revealedRevision, 0] : null,
  }));
  const history = $derived(insight.answer?.history ?? []);
  /** Helm upgrades from the deployed revision, even if a later one has failed. */
  const current = $derived(history.find(({ status }) => status === 'deployed') ?? history[0]);
  const storedValues = $derived(insight.answer?.content?.values);
  const editKey = $derived(JSON.stringify(release));
  const isOutdated = $derived(values !== undefined && !!current && current.revision !== revealedRevision);

  $effect(() => {
    if (storedValues !== undefined) values ??= edits[editKey]?.values ?? storedValues;
  });
  $effect(() => {
    void [chart, version, values, revealedRevision];
    isPreviewed = false;
  });
  $effect(() => {
    const options = { chart, version, values, editedRevision: revealedRevision, reveal: values !== undefined };
    onchange(isPreviewed ? options : undefined);
  });

  function reveal() {
    revealedRevision = edits[editKey]?.revision ?? current?.revision;
  }

  function startAgain() {
    revealedRevision = current?.revision;
    edits[editKey] = undefined;
    values = undefined;
    // The old revision's values must not fill the editor again.
    insight.frame = undefined;
  }

  function keepText() {
    revealedRevision = current?.revision;
    if (revealedRevision && values !== undefined) edits[editKey] = { revision: revealedRevision, values };
  }

  function mountEditor(parent: HTMLElement) {
    const { view } = new Editor(
      parent,
      untrack(() => values ?? ''),
      {
        label: 'Values',
        hint: 'No values were given',
        complete: () => null,
        onpreview: () => (isPreviewed = true),
        onupdate({ docChanged, state }) {
          if (!docChanged || !revealedRevision) return;
          values = state.doc.toString();
          edits[editKey] = { revision: revealedRevision, values };
        },
      },
    );
    return () => view.destroy();
  }

  function previewOnEnter(event: KeyboardEvent) {
    if (event.key !== 'Enter' || isPreviewed) return;
    event.preventDefault();
    isPreviewed = true;
  }
</script>

<SourceWarnings {insight} />
<div class="bar">
  <label class="grow">
    Chart
    <input
      class="grow"
      aria-label="Chart"
      placeholder="As installed, or repo/name, oci://… or a path"
      spellcheck="false"
      bind:value={chart}
      onkeydown={previewOnEnter}
    />
  </label>
  <label>
    Version
    <input
      class="version"
      aria-label="Version"
      placeholder={chart.trim() ? 'Latest' : current?.version}
      spellcheck="false"
      bind:value={version}
      onkeydown={previewOnEnter}
    />
  </label>
</div>
{#if isOutdated}
  <Banner
    tone="warning"
    headline="Revision {current?.revision} was deployed after you began"
    detail="Your text is based on revision {revealedRevision}, and would undo any values that were changed since."
  >
    <button type="button" onclick={startAgain}>Start again from {current?.revision}</button>
    <button type="button" onclick={keepText}>Keep my text</button>
  </Banner>
{/if}
{#if values !== undefined}<div class="editor" {@attach mountEditor}></div>{/if}
<div class="bar">
  <span class="grow muted">
    {values === undefined
      ? 'The release keeps its values.'
      : `These replace the values of revision ${revealedRevision}.`}
  </span>
  {#if values === undefined && live.isPermitted('reveal_secret')}
    <button type="button" disabled={!current} onclick={reveal}> Reveal and edit values </button>
  {/if}
  <button type="button" class="primary" disabled={isPreviewed} onclick={() => (isPreviewed = true)}>Preview</button>
</div>

<style>
  .version {
    width: 8em;
  }
  .editor {
    flex: none;
    height: 22vh;
    overflow: hidden;
    border: 1px solid var(--line);
    border-radius: var(--radius);
  }
</style>
