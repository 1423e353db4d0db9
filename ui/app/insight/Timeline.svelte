<!-- The "What changed" page: a timeline of the tab's contexts and namespaces. -->
<script lang="ts">
  import { live, number } from 'tauri-plugin-kubetend-api/svelte';
  import { LiveInsight } from '../state/insight.svelte.js';
  import { shell } from '../state/shell.svelte.js';
  import RangeNotice from '../time/RangeNotice.svelte';
  import { getTab } from '../state/tab.svelte.js';
  import { matchesFilter } from './filter.js';
  import TimelineEntries from './TimelineEntries.svelte';
  import InsightLayout from './InsightLayout.svelte';

  const { visit } = getTab();
  const insight = new LiveInsight<'timeline'>(() =>
    shell.timeRange
      ? { about: 'timelineBetween', sources: visit.sources, ...shell.timeRange }
      : { about: 'timeline', sources: visit.sources },
  );
  const { moments = [], total = 0 } = $derived(insight.partialAnswer);
  const filteredMoments = $derived(
    moments.filter(({ kind, subject, text, target }) =>
      matchesFilter(visit.filter, [kind, subject, text, target.namespace, live.labelOf(target.context)]),
    ),
  );
</script>

<InsightLayout
  {insight}
  total={number(shell.timeRange ? total - moments.filter(({ kind }) => kind === 'gap').length : total)}
>
  <RangeNotice />
  <TimelineEntries
    moments={filteredMoments}
    omittedCount={total - moments.length}
    hasContexts={visit.place.contexts.length > 1}
  />
  {#if moments.length && !filteredMoments.length}<div class="empty"><h2>Nothing matches</h2></div>{/if}
</InsightLayout>
