<!-- Lists the objects of Argo CD and Flux in the tab's contexts. -->
<script lang="ts">
  import type { GitOpsRow } from 'tauri-plugin-kubetend-api';
  import { live, number } from 'tauri-plugin-kubetend-api/svelte';
  import { keyOf } from 'tauri-plugin-kubetend-api/table';
  import { matchesFilter } from '../insight/filter.js';
  import InsightLayout from '../insight/InsightLayout.svelte';
  import { LiveInsight } from '../state/insight.svelte.js';
  import { getTab } from '../state/tab.svelte.js';
  import GitOpsItem from './GitOpsItem.svelte';
  import { describeOrigin } from './resources.js';

  const PAGE_SIZE = 100;
  const { visit } = getTab();
  const insight = new LiveInsight<'gitops'>(() => ({ about: 'gitops', sources: visit.sources }));
  const { rows = [], total = 0 } = $derived(insight.partialAnswer);
  const searchedTexts = ({ target, kind, verdict, status, origins }: GitOpsRow) => [
    live.labelOf(target.context),
    `${target.namespace}/${target.name}`,
    kind,
    verdict,
    status.state,
    status.mode,
    status.revision,
    status.error,
    ...origins.map(describeOrigin),
  ];
  const matching = $derived(rows.filter((row) => matchesFilter(visit.filter, searchedTexts(row))));
  let shownCount = $state(PAGE_SIZE);
</script>

<InsightLayout {insight} total={total ? number(total) : ''}>
  {#if matching.length}
    <ul>
      {#each matching.slice(0, shownCount) as row (row.target.resource + keyOf(row.target))}<GitOpsItem {row} />{/each}
    </ul>
    {#if matching.length > shownCount}
      <p>
        <button class="link" onclick={() => (shownCount += PAGE_SIZE)}>
          {number(matching.length - shownCount)} more
        </button>
      </p>
    {/if}
    {#if insight.isComplete && visit.sources.some(({ namespace }) => namespace)}
      <p class="muted">These are from all namespaces, since they often deploy to another than their own.</p>
    {/if}
    {#if total > rows.length}<p class="muted">Only the worst {number(rows.length)} are listed.</p>{/if}
  {:else if !insight.isLoading && !insight.failure}
    <div class="empty">
      {#if rows.length}
        <h2>Nothing matches</h2>
      {:else}
        <h2>{insight.isComplete ? 'No objects of Argo CD or Flux' : 'GitOps objects could not be read'}</h2>
        <p>If Argo CD runs in another cluster, tick that cluster's context too.</p>
      {/if}
    </div>
  {/if}
</InsightLayout>

<style>
  ul ~ p {
    padding: var(--s2) var(--s4);
  }
</style>
