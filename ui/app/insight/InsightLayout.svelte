<!-- The layout that the insight pages share: toolbar, filter, warnings and keyboard navigation. -->
<script lang="ts">
  import { untrack, type Snippet } from 'svelte';
  import Toolbar from '../browse/Toolbar.svelte';
  import { focus, mayTakeFocus } from '../shell/focus.js';
  import type { InsightStatus } from '../state/insight.svelte.js';
  import { getTab } from '../state/tab.svelte.js';
  import { contextStatusSources } from './states.js';
  import SourceWarnings from './SourceWarnings.svelte';

  interface Props {
    insight: InsightStatus;
    /** The count that is shown after the title. */
    total: string;
    children: Snippet;
    /** Whether the page shows each context's status itself. */
    showsStatuses?: boolean;
    controls?: Snippet;
    beside?: Snippet;
  }

  let { insight, total, children, showsStatuses = false, controls, beside }: Props = $props();
  const tab = getTab();
  const { visit } = tab;
  const isStale = $derived(!showsStatuses && insight.sources.some(({ status }) => status.staleSince));

  function leaveFilter(event: KeyboardEvent) {
    if (!['Enter', 'ArrowDown', 'Escape'].includes(event.key)) return;
    event.preventDefault();
    if (event.key === 'Escape') visit.filter = '';
    focus('table');
  }

  /** Moves the focus between the `data-stop` elements with the arrows, j and k. Enter on the page clicks the first. */
  function moveFocus(event: KeyboardEvent & { currentTarget: HTMLElement }) {
    const offset = { ArrowDown: 1, j: 1, ArrowUp: -1, k: -1 }[event.key];
    const stops = [...event.currentTarget.querySelectorAll<HTMLElement>('[data-stop]')];
    if (event.key === 'Enter' && event.target === event.currentTarget) stops[0]?.click();
    if (!offset || event.ctrlKey || event.metaKey || !stops.length) return;
    event.preventDefault();
    stops[stops.findIndex((stop) => stop === event.target) + offset]?.focus();
  }

  function takeFocus(element: HTMLElement) {
    if (untrack(() => mayTakeFocus(tab.visit))) element.focus();
  }
</script>

<Toolbar sources={contextStatusSources(insight.sources)}>
  {#snippet afterTitle()}<span class="clip muted">{insight.isLoading ? 'Loading…' : total}</span>{/snippet}
  <input
    class="grow"
    type="search"
    data-focus="filter"
    aria-label="Filter"
    placeholder="Filter"
    spellcheck="false"
    bind:value={visit.filter}
    onkeydown={leaveFilter}
  />
  {@render controls?.()}
</Toolbar>
<SourceWarnings {insight} hidesContextBanners={showsStatuses} onforget={(context) => tab.toggleContext(context)} />
<div class="body">
  <!-- svelte-ignore a11y_no_noninteractive_tabindex, a11y_no_noninteractive_element_interactions (the arrows move in it) -->
  <section
    class={{ stale: isStale }}
    aria-label={tab.title}
    aria-busy={insight.isLoading}
    tabindex="0"
    data-focus="table"
    onkeydown={moveFocus}
    {@attach takeFocus}
  >
    {@render children()}
  </section>
  {@render beside?.()}
</div>

<style>
  .body {
    display: flex;
    flex: 1;
    min-height: 0;
  }
  section {
    display: flex;
    flex: 1;
    flex-direction: column;
    min-width: 0;
    overflow: auto;
    outline: none;
  }
  section:focus-visible {
    box-shadow: inset 0 1px var(--accent);
  }
  .stale {
    filter: grayscale(1);
    font-style: italic;
  }
  section :global(table) {
    width: 100%;
    border-spacing: 0;
    white-space: nowrap;
  }
  section :global(:is(th, td)) {
    height: 28px;
    padding: 0 var(--s2);
    text-align: left;
  }
  section :global(:is(th, td):first-child) {
    padding-left: var(--s4);
  }
  section :global(thead th) {
    position: sticky;
    top: 0;
    border-bottom: 1px solid var(--line);
    background: var(--bg);
    color: var(--muted);
    font-weight: 400;
  }
  section :global(tbody tr:hover) {
    background: var(--hover);
  }
</style>
