<!-- The first page of a context. With several ticked, it has a row for each. -->
<script lang="ts">
  import { count, live } from 'tauri-plugin-kubetend-api/svelte';
  import { matchesFilter } from '../insight/filter.js';
  import InsightLayout from '../insight/InsightLayout.svelte';
  import { LiveInsight } from '../state/insight.svelte.js';
  import { getTab } from '../state/tab.svelte.js';
  import ContextOverview from './ContextOverview.svelte';
  import ContextRows from './ContextRows.svelte';

  const { visit } = getTab();
  const insight = new LiveInsight<'overview'>(() => ({ about: 'overview', sources: visit.sources }));
  const { contexts = [] } = $derived(insight.partialAnswer);
  const hasSeveral = visit.place.contexts.length > 1;
  const filtered = $derived(
    contexts.filter(({ context, version }) => matchesFilter(visit.filter, [live.labelOf(context), version ?? ''])),
  );
</script>

<InsightLayout {insight} total={hasSeveral ? count(contexts.length, 'context') : ''} showsStatuses={hasSeveral}>
  {#if !hasSeveral && contexts[0]}
    <ContextOverview overview={contexts[0]} isLoading={insight.isLoading} />
  {:else if filtered.length}
    <ContextRows overviews={filtered} {insight} />
  {:else if contexts.length}
    <div class="empty"><h2>No context matches</h2></div>
  {/if}
</InsightLayout>
