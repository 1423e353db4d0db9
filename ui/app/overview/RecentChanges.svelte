<!-- The newest changes of the tab's context. -->
<script lang="ts">
  import { matchesFilter } from '../insight/filter.js';
  import TimelineEntries from '../insight/TimelineEntries.svelte';
  import { withoutOwnedFields } from '../lib/format.js';
  import { LiveInsight } from '../state/insight.svelte.js';
  import { getTab } from '../state/tab.svelte.js';

  const MAX_CHANGES = 8;
  const tab = getTab();
  const { visit } = tab;
  const insight = new LiveInsight<'timeline'>(() => ({ about: 'timeline', sources: visit.sources }));
  const { moments = [] } = $derived(insight.partialAnswer);
  const changes = $derived(
    moments
      .filter(({ kind }) => ['rollout', 'helm', 'write', 'seen'].includes(kind))
      .filter(({ subject, text }) => matchesFilter(visit.filter, [subject, text]))
      .slice(0, MAX_CHANGES)
      .map((moment) => ({ ...moment, text: withoutOwnedFields(moment.text) })),
  );
  const emptyText = $derived(visit.filter ? 'No change matches the filter.' : 'No changes were found.');
</script>

<section aria-label="Recent changes">
  <div class="bar">
    <h2 class="grow">Recent changes</h2>
    {#if !insight.isLoading && !insight.isComplete}<span class="muted">Some kinds cannot be read.</span>{/if}
    <button class="small" data-stop onclick={() => tab.openInsight('timeline')}>Show all</button>
  </div>
  <TimelineEntries moments={changes} omittedCount={0} expandsNewest={false} />
  {#if !changes.length}<p class="muted">
      {insight.isLoading ? 'Loading…' : emptyText}
    </p>{/if}
</section>

<style>
  .bar,
  p {
    padding: var(--s2) var(--s4);
  }
  .bar {
    border-bottom: 1px solid var(--line);
  }
  h2 {
    font-size: 1em;
  }
</style>
