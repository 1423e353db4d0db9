<!-- The lower part of the sidebar: the insight pages, the saved views, the pinned kinds and the others. -->
<script lang="ts">
  import { GitBranch, History, LayoutDashboard, Bookmark, Pin, PinOff, ShipWheel, TriangleAlert } from 'lucide';
  import type { Kind } from 'tauri-plugin-kubetend-api';
  import { count, Icon, number } from 'tauri-plugin-kubetend-api/svelte';
  import { isGitOps } from '../gitops/resources.js';
  import { toggled } from '../lib/lists.js';
  import { deleteView } from '../state/saved.js';
  import { shell, type MenuItem } from '../state/shell.svelte.js';
  import { preferences } from '../state/preferences.svelte.js';
  import { INSIGHT_TITLES, type Tab } from '../state/tab.svelte.js';
  import { Visit } from '../state/visit.svelte.js';
  import { getWorkspace } from '../state/workspace.svelte.js';
  import { groupKinds, kindLabel } from './kind-groups.js';
  import { iconOf } from './kind-icons.js';
  import LucideIcon from './LucideIcon.svelte';

  const PAGES = [
    { page: 'overview', icon: LayoutDashboard },
    { page: 'problems', icon: TriangleAlert },
    { page: 'timeline', icon: History },
    { page: 'helm', icon: ShipWheel },
    { page: 'gitops', icon: GitBranch },
  ] as const;
  const SAVED_VIEWS = 'Saved views';
  const EXPANDED_BY_DEFAULT = ['Pinned', 'Workloads', 'Cluster'];
  const workspace = getWorkspace();
  const { kinds, place, visit, problems } = $derived(workspace.tab);
  const hasGitOps = $derived(visit.insight === 'gitops' || kinds.all.some(({ resource }) => isGitOps(resource)));
  const pages = $derived(PAGES.filter(({ page }) => page !== 'gitops' || hasGitOps));
  const { views } = $derived(preferences.views.value);
  const { pinned } = $derived(preferences.sidebar.value);
  const groups = $derived.by(() => {
    const pinnedKinds = pinned.flatMap((resource) => kinds.all.find((kind) => kind.resource === resource) ?? []);
    return [...(pinnedKinds.length ? [{ name: 'Pinned', kinds: pinnedKinds }] : []), ...groupKinds(kinds.all)];
  });
  /** Zero is shown only if everything could be checked. */
  const problemCount = $derived(problems?.answer?.total || (problems?.isComplete ? 0 : undefined));
  /** The groups that the user has expanded or collapsed, by name. */
  let expandedByName = $state<Record<string, boolean>>({});
  /** The group and the resource of the last kind under the pointer. Only that one has a pin button. */
  let hovered = $state('');
  /** Whether the tab shows this kind, as a table or on the drift page. */
  const isCurrent = ({ resource }: { resource: string }) =>
    resource === place.resource && (visit.insight ?? 'drift') === 'drift';

  function moveFocus(event: KeyboardEvent & { currentTarget: HTMLElement }) {
    const buttons = [
      ...(event.currentTarget.closest('section')?.querySelectorAll<HTMLElement>('button:not(.pin)') ?? []),
    ];
    const offset = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!offset) return;
    event.preventDefault();
    buttons[buttons.findIndex((button) => button === event.currentTarget) + offset]?.focus();
  }

  /**
   * Returns the attributes of a button that navigates. A click uses this tab or a new one, and a right click offers
   * both.
   */
  function linkAttributes(name: string, navigate: (tab: Tab) => void, moreItems: MenuItem[] = []) {
    const onclick = (event: MouseEvent) => event.button < 2 && navigate(workspace.tabFor(event));
    const items = [
      { label: 'Open', run: () => navigate(workspace.tab) },
      { label: 'Open in a new tab', run: () => navigate(workspace.open()) },
    ];
    const oncontextmenu = (event: MouseEvent) => shell.openMenu(name, [items, moreItems], event);
    return { onclick, onauxclick: onclick, oncontextmenu, onkeydown: moveFocus, tabindex: -1 };
  }

  const pinItem = ({ resource }: Kind) => ({
    label: pinned.includes(resource) ? 'Unpin' : 'Pin',
    run: () => preferences.sidebar.update(({ pinned }) => ({ pinned: toggled(pinned, resource) })),
  });
</script>

{#snippet heading(name: string, open: boolean)}
  <button class="quiet group" aria-expanded={open} onclick={() => (expandedByName[name] = !open)} onkeydown={moveFocus}>
    <Icon name={open ? 'down' : 'forward'} /><span class="clip">{name}</span>
  </button>
{/snippet}

<section aria-label="Kinds">
  {#each place.contexts.length ? pages : [] as { page, icon } (page)}
    <button
      class="quiet kind"
      aria-current={visit.insight === page && 'page'}
      {...linkAttributes(INSIGHT_TITLES[page], (tab) => tab.openInsight(page))}
      tabindex={page === 'overview' ? 0 : -1}
    >
      <LucideIcon {icon} /><span class="clip">{INSIGHT_TITLES[page]}</span>
      {#if page === 'problems' && problemCount !== undefined}
        <span class="tag {problemCount ? 'bad' : 'good'}" title={count(problemCount, 'problem')}>
          {number(problemCount)}
        </span>
      {/if}
    </button>
  {/each}
  {#if views.length}
    {@render heading(SAVED_VIEWS, expandedByName[SAVED_VIEWS] ?? true)}
    {#each (expandedByName[SAVED_VIEWS] ?? true) ? views : [] as view, index (index)}
      <button
        class="quiet view"
        title={view.name}
        {...linkAttributes(view.name, (tab) => tab.show(Visit.from(view)), [
          { label: 'Delete', run: () => deleteView(view) },
        ])}
      >
        <LucideIcon icon={Bookmark} /><span class="clip">{view.name}</span>
      </button>
    {/each}
  {/if}
  {#each groups as group (group.name)}
    {const open = $derived(
      expandedByName[group.name] ?? (EXPANDED_BY_DEFAULT.includes(group.name) || group.kinds.some(isCurrent)),
    )}
    {@render heading(group.name, open)}
    {#each open ? group.kinds : [] as kind (kind.resource)}
      {const current = $derived(isCurrent(kind))}
      {const pin = $derived(pinItem(kind))}
      <div class="entry">
        <button
          class="quiet kind"
          title={kind.resource}
          aria-current={current && 'page'}
          {@attach (button: HTMLElement) => void (current && button.scrollIntoView({ block: 'nearest' }))}
          {...linkAttributes(kindLabel(kind), (tab) => tab.openKind(kind), [pin])}
          onpointerenter={() => (hovered = `${group.name} ${kind.resource}`)}
        >
          <LucideIcon icon={iconOf(kind.resource)} /><span class="clip">{kindLabel(kind)}</span>
        </button>
        {#if hovered === `${group.name} ${kind.resource}`}
          <button class="quiet pin" tabindex="-1" aria-label={pin.label} title={pin.label} onclick={pin.run}>
            <LucideIcon icon={pinned.includes(kind.resource) ? PinOff : Pin} />
          </button>
        {/if}
      </div>
    {/each}
  {:else}
    <p class="muted">Resource types appear here once a cluster is connected.</p>
  {/each}
  {#if kinds.brokenGroups.length}<p class="prose warning">
      API groups not responding: {kinds.brokenGroups.join(', ')}
    </p>{/if}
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
    height: var(--sidebar-row, 26px);
  }
  .group {
    margin-top: var(--s1);
    color: var(--muted);
    font-size: 0.92em;
    font-weight: 600;
  }
  button.kind,
  button.view {
    gap: var(--s2);
    padding-left: var(--s3);
  }
  button > :global(svg) {
    color: var(--muted);
  }
  .tag {
    margin-left: auto;
  }
  .entry {
    display: flex;
    flex: none;
  }
  .entry .kind {
    flex: 1;
  }
  .entry:not(:hover) .pin {
    display: none;
  }
  button.kind[aria-current='page'] {
    background: var(--chosen);
    font-weight: 600;
  }
  p {
    padding: var(--s2);
  }
</style>
