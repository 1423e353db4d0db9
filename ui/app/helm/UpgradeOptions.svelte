<!-- The chart and the values of an upgrade. Each preview runs helm, so it waits for the Preview button. -->
<script lang="ts" module>
  /** The edited values of each revision, so that closing the dialog loses nothing. They are never stored. */
  const editedValues: Record<string, string> = {};
</script>

<script lang="ts">
  import { untrack } from 'svelte';
  import type { RowId } from 'tauri-plugin-kubetend-api';
  import { live } from 'tauri-plugin-kubetend-api/svelte';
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
  const editKey = $derived(JSON.stringify([release, revealedRevision]));

  $effect(() => {
    if (storedValues !== undefined) values ??= editedValues[editKey] ?? storedValues;
  });
  $effect(() => {
    void [chart, version, values];
    isPreviewed = false;
  });
  $effect(() => onchange(isPreviewed ? { chart, version, values, reveal: values !== undefined } : undefined));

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
          if (docChanged) editedValues[editKey] = values = state.doc.toString();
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
{#if values !== undefined}<div class="editor" {@attach mountEditor}></div>{/if}
<div class="bar">
  <span class="grow muted">
    {values === undefined
      ? 'The release keeps its values.'
      : `These replace the values of revision ${revealedRevision}.`}
  </span>
  {#if values === undefined && live.isPermitted('reveal_secret')}
    <button type="button" disabled={!current} onclick={() => (revealedRevision = current?.revision)}>
      Reveal and edit values
    </button>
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
