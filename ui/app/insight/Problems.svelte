<!-- Lists the failing objects of all kinds in the tab's contexts and namespaces. -->
<script lang="ts">
  import type { TroubleGroup } from 'tauri-plugin-kubetend-api';
  import { Banner, count, live, number, timeOfDay } from 'tauri-plugin-kubetend-api/svelte';
  import { capitalised } from '../lib/format.js';
  import type { LiveInsight } from '../state/insight.svelte.js';
  import { kinds } from '../state/kinds.svelte.js';
  import { preferences } from '../state/preferences.svelte.js';
  import { getTab } from '../state/tab.svelte.js';
  import { matchesFilter } from './filter.js';
  import InsightLayout from './InsightLayout.svelte';
  import Problem from './Problem.svelte';

  let { insight }: { insight: LiveInsight<'problems'> } = $props();
  const { visit } = getTab();
  const { sidebar } = preferences;
  const {
    groups = [],
    recovered = [],
    total = 0,
    checked = 0,
    unjudged = [],
    listed = [],
    listedAt,
    ruleErrors = [],
  } = $derived(insight.partialAnswer);
  const searchableTexts = ({ target, kind, troubles }: TroubleGroup) => [
    live.labelOf(target.context),
    target.namespace,
    target.name,
    kind,
    ...troubles.flatMap(({ cause, detail, pods }) => [cause, detail, ...pods]),
  ];
  const isWanted = (group: TroubleGroup) => matchesFilter(visit.filter, searchableTexts(group));
  const filteredGroups = $derived(groups.filter(isWanted));
  const filteredRecovered = $derived(recovered.filter(isWanted));
  // Rendering hundreds of problems at once costs tens of megabytes, so more are added as the user nears the end.
  const PAGE_SIZE = 30;
  let renderLimit = $state(PAGE_SIZE);
  const MAX_KIND_NAMES = 12;
  const kindNames = (resources: string[]) => {
    const names = resources.slice(0, MAX_KIND_NAMES).map(kinds.label).join(', ');
    return resources.length > MAX_KIND_NAMES ? `${names} and ${resources.length - MAX_KIND_NAMES} more` : names;
  };

  function renderMoreWhenVisible(element: HTMLElement) {
    const observer = new IntersectionObserver((entries) => {
      if (entries.some((entry) => entry.isIntersecting)) renderLimit += PAGE_SIZE;
    });
    observer.observe(element);
    return () => observer.disconnect();
  }

  function emptyHeading(): string {
    if (groups.length) return 'Nothing matches';
    if (insight.isComplete) return 'No problems';
    return checked ? 'No problems in what could be read' : 'Nothing could be read';
  }
</script>

<InsightLayout {insight} total={total ? number(total) : ''}>
  {#snippet controls()}
    <label title="Keeps these watchers open on other pages, and shows the count in the sidebar">
      <input
        type="checkbox"
        bind:checked={
          () => sidebar.value.watchesProblems, (watchesProblems) => sidebar.update(() => ({ watchesProblems }))
        }
      />Keep watching
    </label>
  {/snippet}
  {#if ruleErrors.length}<Banner
      tone="warning"
      headline="Some health rules cannot be used"
      detail={ruleErrors.join('\n')}
    />{/if}
  {#if filteredGroups.length}
    <ul>
      {#each filteredGroups.slice(0, renderLimit) as group, index (JSON.stringify(group.target))}
        <li {@attach index >= renderLimit - 5 && renderMoreWhenVisible}><Problem {group} /></li>
      {/each}
    </ul>
  {:else if !insight.isLoading && !insight.failure}
    <div class="empty">
      <h2>
        {emptyHeading()}
      </h2>
      {#if checked}<p>
          {capitalised(count(checked, 'object'))} checked.{insight.isComplete && !listedAt ? ' This page is live.' : ''}
        </p>{/if}
    </div>
  {/if}
  {#if total > groups.length}<p class="note muted">These are the worst {groups.length} of {number(total)}.</p>{/if}
  {#if filteredRecovered.length}
    <section aria-label="Recovered">
      <h3>Recovered in the last ten minutes</h3>
      <ul>
        {#each filteredRecovered as group (JSON.stringify(group.target))}<li><Problem {group} /></li>{/each}
      </ul>
    </section>
  {/if}
  {#if unjudged.length}<p class="note muted">
      Some {kindNames(unjudged)} report no health.
    </p>{/if}
  {#if listedAt}<p class="note muted">
      Polled instead of watched, with the oldest result from {timeOfDay(listedAt)}: {kindNames(listed)}.
    </p>{/if}
</InsightLayout>

<style>
  li {
    padding: var(--s2) var(--s4);
    border-bottom: 1px solid var(--line);
  }
  h3 {
    padding: var(--s3) var(--s4) var(--s1);
    border-bottom: 1px solid var(--line);
  }
  .note {
    padding: var(--s2) var(--s4);
  }
</style>
