<!-- The toolbar of a table: its row count, its filters and its column buttons. -->
<script lang="ts">
  import { Icon, live, number } from 'tauri-plugin-kubetend-api/svelte';
  import { shortcutLabel } from '../actions/keys.js';
  import { focus } from '../shell/focus.js';
  import { layoutOf, showsUsage, toggleUsage, toggleWide } from '../state/layouts.js';
  import { shell } from '../state/shell.svelte.js';
  import { getTab } from '../state/tab.svelte.js';
  import type { KubetendTable } from 'tauri-plugin-kubetend-api/table';
  import Toolbar from './Toolbar.svelte';

  let { table }: { table?: KubetendTable } = $props();
  const tab = getTab();
  const { visit } = tab;
  const frame = $derived(table?.frame);
  const isWide = $derived(layoutOf(visit.place.resource).wide);
  const hiddenColumnCount = $derived(table?.columns.filter(({ shown, wide }) => !shown && (!wide || isWide)).length);
  const sources = $derived(frame?.sources ?? []);
  const loadedCount = $derived(sources.reduce((sum, source) => sum + source.objects, 0));
  const expectedCount = $derived(sources.reduce((sum, source) => sum + (source.status.expected ?? source.objects), 0));
  /** The source whose note about the usage and custom columns is shown. One whose watcher was stopped comes first. */
  const noteSource = $derived(
    (showsUsage(visit.place) || layoutOf(visit.place.resource).customColumns.length > 0) &&
      (sources.find(({ usageStopped }) => usageStopped) ?? sources.find(({ usageNote }) => usageNote)),
  );

  /** Returns the focus from a filter field to the table. Escape also clears the field. */
  function onkeydown(event: KeyboardEvent & { currentTarget: HTMLInputElement }) {
    if (!['Enter', 'ArrowDown', 'Escape'].includes(event.key)) return;
    event.preventDefault();
    if (event.key === 'Escape') visit[event.currentTarget.name as 'filter' | 'selector'] = '';
    focus('table');
  }
</script>

<Toolbar {sources}>
  {#snippet afterTitle()}
    <span class="total muted">
      {#if expectedCount > loadedCount}{number(loadedCount)} of {number(expectedCount)} loaded{:else if frame && frame.total !== loadedCount}{number(
          frame.total,
        )} of {number(loadedCount)}{:else if loadedCount}{number(loadedCount)}{/if}
    </span>
    {#if visit.marked.size}
      <button class="marked small" title="Clear the selection (Esc)" onclick={() => table?.clearSelection()}>
        {number(visit.marked.size)} selected<Icon name="close" />
      </button>
    {/if}
  {/snippet}
  <input
    class="filter"
    name="filter"
    type="search"
    data-focus="filter"
    aria-label="Filter"
    placeholder="Filter: a|b !word status:run"
    spellcheck="false"
    bind:value={visit.filter}
    {onkeydown}
  />
  <input
    class="grow"
    name="selector"
    data-focus="selector"
    type="search"
    aria-label="Label selector"
    placeholder="Labels: app=web"
    spellcheck="false"
    aria-invalid={!!frame?.queryError}
    bind:value={visit.selector}
    {onkeydown}
  />
  <button
    aria-pressed={visit.problemsOnly}
    title="Only rows that are failing or not ready ({shortcutLabel('p')})"
    onclick={() => (visit.problemsOnly = !visit.problemsOnly)}
  >
    Problems
  </button>
  {#if ['pods', 'nodes'].includes(visit.place.resource)}
    <button
      aria-pressed={showsUsage(visit.place)}
      title="CPU and memory ({shortcutLabel('Mod+u')})"
      onclick={() => toggleUsage(visit.place)}
    >
      Usage
    </button>
  {/if}
  <button
    aria-pressed={isWide}
    title="The columns of kubectl's -o wide ({shortcutLabel('Shift+w')})"
    onclick={() => toggleWide(visit.place.resource)}
  >
    Wide
  </button>
  <button
    aria-haspopup="dialog"
    title="Show, order and size the columns ({shortcutLabel('Shift+c')})"
    disabled={!frame?.columns.length}
    onclick={() => (shell.dialog = 'columns')}
  >
    Columns{#if hiddenColumnCount}<span class="tag muted">{hiddenColumnCount} hidden</span>{/if}
  </button>
  {#snippet below()}
    {#if frame?.queryError}<p class="prose bad" role="alert">{frame.queryError.message}</p>{/if}
    {#if expectedCount > loadedCount}<progress aria-label="Loading" max={expectedCount} value={loadedCount}
      ></progress>{/if}
    {#if noteSource}
      <div class="bar">
        <p class="prose muted" role="note">
          {visit.place.contexts.length > 1
            ? `${live.labelOf(noteSource.context)}: `
            : ''}{noteSource.usageNote}{noteSource.usageStopped ? ', so some columns are empty' : ''}.
        </p>
        {#if noteSource.usageStopped}
          <button class="small" onclick={() => table?.resume(noteSource.context)}>Resume</button>
        {/if}
      </div>
    {/if}
  {/snippet}
</Toolbar>

<style>
  .total {
    white-space: nowrap;
  }
  button.marked {
    padding-right: var(--s1);
    border-color: transparent;
    background: var(--chosen);
  }
  .filter {
    flex: 1.5;
  }
  @media (width < 1100px) {
    input:focus {
      flex: 4;
    }
    button {
      padding-inline: 6px;
    }
  }
  progress {
    position: absolute;
    inset: auto 0 -1px;
    width: 100%;
    height: 2px;
    appearance: none;
  }
  progress::-webkit-progress-bar {
    background: none;
  }
  progress::-webkit-progress-value {
    background: var(--accent);
  }
</style>
