<!-- The lower part of the sidebar: the insight pages, the saved views and the kinds. -->
<script lang="ts">
  import { Icon } from 'tauri-plugin-kubetend-api/svelte';
  import type { SavedView } from '../state/formats.js';
  import { deleteView } from '../state/saved.js';
  import { shell } from '../state/shell.svelte.js';
  import { preferences } from '../state/preferences.svelte.js';
  import { INSIGHT_TITLES, type Tab } from '../state/tab.svelte.js';
  import { Visit } from '../state/visit.svelte.js';
  import { getWorkspace } from '../state/workspace.svelte.js';
  import { groupKinds, kindLabel } from './kind-groups.js';

  const SAVED_VIEWS = 'Saved views';
  const EXPANDED_BY_DEFAULT = ['Workloads', 'Cluster'];
  const workspace = getWorkspace();
  const { kinds, place, visit } = $derived(workspace.tab);
  const { views } = $derived(preferences.views.value);
  /** The groups that the user has expanded or collapsed, by name. */
  let expandedByName = $state<Record<string, boolean>>({});
  /** Whether the tab shows this kind, as a table or on the drift page. */
  const isCurrent = ({ resource }: { resource: string }) =>
    resource === place.resource && (visit.insight ?? 'drift') === 'drift';

  function moveFocus(event: KeyboardEvent & { currentTarget: HTMLElement }) {
    const buttons = [...(event.currentTarget.closest('section')?.querySelectorAll('button') ?? [])];
    const offset = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!offset) return;
    event.preventDefault();
    buttons[buttons.findIndex((button) => button === event.currentTarget) + offset]?.focus();
  }

  /**
   * Returns the attributes of a button that navigates. A click uses this tab or a new one, and a right click offers
   * both.
   */
  function linkAttributes(name: string, navigate: (tab: Tab) => void, view?: SavedView) {
    const onclick = (event: MouseEvent) => event.button < 2 && navigate(workspace.tabFor(event));
    const items = [
      { label: 'Open', run: () => navigate(workspace.tab) },
      { label: 'Open in a new tab', run: () => navigate(workspace.open()) },
    ];
    const viewItems = view ? [{ label: 'Delete', run: () => deleteView(view) }] : [];
    const oncontextmenu = (event: MouseEvent) => shell.openMenu(name, [items, viewItems], event);
    return { onclick, onauxclick: onclick, oncontextmenu, onkeydown: moveFocus, tabindex: -1 };
  }
</script>

{#snippet heading(name: string, open: boolean)}
  <button class="quiet group" aria-expanded={open} onclick={() => (expandedByName[name] = !open)} onkeydown={moveFocus}>
    <Icon name={open ? 'down' : 'forward'} /><span class="clip">{name}</span>
  </button>
{/snippet}

<section aria-label="Kinds">
  {#each place.contexts.length ? (['problems', 'timeline', 'helm'] as const) : [] as page (page)}
    <button
      class="quiet kind"
      aria-current={visit.insight === page && 'page'}
      {...linkAttributes(INSIGHT_TITLES[page], (tab) => tab.openInsight(page))}
      tabindex={page === 'problems' ? 0 : -1}
    >
      <span class="clip">{INSIGHT_TITLES[page]}</span>
    </button>
  {/each}
  {#if views.length}
    {@render heading(SAVED_VIEWS, expandedByName[SAVED_VIEWS] ?? true)}
    {#each (expandedByName[SAVED_VIEWS] ?? true) ? views : [] as view, index (index)}
      <button
        class="quiet view"
        title={view.name}
        {...linkAttributes(view.name, (tab) => tab.show(Visit.from(view)), view)}
      >
        <span class="clip">{view.name}</span>
      </button>
    {/each}
  {/if}
  {#each groupKinds(kinds.all) as group (group.name)}
    {const open = $derived(
      expandedByName[group.name] ?? (EXPANDED_BY_DEFAULT.includes(group.name) || group.kinds.some(isCurrent)),
    )}
    {@render heading(group.name, open)}
    {#each open ? group.kinds : [] as kind (kind.resource)}
      {const current = $derived(isCurrent(kind))}
      <button
        class="quiet kind"
        title={kind.resource}
        aria-current={current && 'page'}
        {...linkAttributes(kindLabel(kind), (tab) => tab.openKind(kind))}
      >
        <span class="clip">{kindLabel(kind)}</span>
      </button>
    {/each}
  {:else}
    <p class="muted">A cluster's kinds appear here once it has answered.</p>
  {/each}
  {#if kinds.brokenGroups.length}<p class="prose warning">Not answering: {kinds.brokenGroups.join(', ')}</p>{/if}
</section>

<style>
  section {
    display: flex;
    flex: 1;
    flex-direction: column;
    min-height: 0;
    padding: var(--s1) var(--s2) var(--s2);
    overflow: auto;
  }
  button {
    justify-content: flex-start;
    height: 26px;
  }
  .group {
    margin-top: var(--s1);
    color: var(--muted);
    font-size: 0.92em;
    font-weight: 600;
  }
  button.kind,
  button.view {
    padding-left: 26px;
  }
  button.kind[aria-current='page'] {
    background: var(--chosen);
    font-weight: 600;
  }
  p {
    padding: var(--s2);
  }
</style>
