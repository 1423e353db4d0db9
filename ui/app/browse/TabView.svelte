<!-- Shows the current visit of a tab, and keeps its problems and the discovery of its contexts up to date. -->
<script lang="ts">
  import { untrack } from 'svelte';
  import { live } from 'tauri-plugin-kubetend-api/svelte';
  import { LiveInsight } from '../state/insight.svelte.js';
  import { kinds } from '../state/kinds.svelte.js';
  import { preferences } from '../state/preferences.svelte.js';
  import { setTab, type Tab } from '../state/tab.svelte.js';
  import { Visit } from '../state/visit.svelte.js';
  import Browser from './Browser.svelte';
  import Welcome from './Welcome.svelte';

  const DISCOVERY_INTERVAL_MS = 30_000;
  const INSIGHT_PAGES = {
    overview: () => import('../overview/Overview.svelte'),
    timeline: () => import('../insight/Timeline.svelte'),
    drift: () => import('../insight/Drift.svelte'),
    gitops: () => import('../gitops/GitOps.svelte'),
    helm: () => import('../helm/Releases.svelte'),
  };
  const props: { tab: Tab } = $props();
  const tab = setTab(untrack(() => props.tab));

  // The Problems page and the sidebar's count share this answer.
  const problems = new LiveInsight<'problems'>(() => {
    const { place, insight, sources } = tab.visit;
    if (!place.contexts.length || (insight !== 'problems' && !preferences.sidebar.value.watchesProblems)) return null;
    return {
      about: 'problems',
      sources: place.namespaced ? sources : new Visit({ ...place, namespaced: true }).sources,
    };
  });
  $effect(() => {
    tab.problems = problems;
  });

  // When a missing context reappears, the visit is rebuilt so that it uses that context's default namespace.
  $effect.pre(() => {
    const hasContextReturned = tab.visit.missingContexts.some((id) => live.byId.has(id));
    if (hasContextReturned) untrack(() => (tab.visit = tab.visit.withRenamedContexts((id) => id)));
  });

  // A kind from the command line may be an alias, such as `po`, which only discovery can resolve.
  $effect(() => {
    const kind = tab.visit.unresolvedKind && kinds.findByName(tab.place.contexts[0] ?? '', tab.place.resource);
    if (kind) untrack(() => tab.resolveKind(kind));
  });

  const reachableJson = $derived(JSON.stringify(kinds.reachable(tab.place.contexts)));
  $effect(() => {
    void reachableJson;
    untrack(() => kinds.load(tab.place.contexts, false));
    const timer = setInterval(() => {
      if (!document.hidden) kinds.load(tab.place.contexts, true);
    }, DISCOVERY_INTERVAL_MS);
    return () => clearInterval(timer);
  });
</script>

{#if tab.place.contexts.length}
  {#key tab.visit}
    {#if tab.visit.insight === 'problems'}
      {#await import('../insight/Problems.svelte') then { default: Problems }}<Problems insight={problems} />{/await}
    {:else if tab.visit.insight}
      {#await INSIGHT_PAGES[tab.visit.insight]() then { default: Page }}<Page />{/await}
    {:else}<Browser />{/if}
  {/key}
{:else}
  <Welcome />
{/if}
