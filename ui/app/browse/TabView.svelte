<script lang="ts">
  import { untrack } from 'svelte';
  import { live } from 'tauri-plugin-kubetend-api/parts/shared/live.svelte.js';
  import { kinds } from '../state/kinds.svelte.js';
  import { setTab, type Tab } from '../state/tab.svelte.js';
  import Browser from './Browser.svelte';
  import Welcome from './Welcome.svelte';

  const DISCOVERY_PERIOD = 30_000;
  const PAGES = {
    problems: () => import('../insight/Problems.svelte'),
    timeline: () => import('../insight/Timeline.svelte'),
    drift: () => import('../insight/Drift.svelte'),
    helm: () => import('../insight/Releases.svelte'),
  };
  const props: { tab: Tab } = $props();
  const tab = setTab(untrack(() => props.tab));

  // A context that has come back brings its own namespace.
  $effect.pre(() => {
    if (tab.visit.missing.some((id) => live.byId.has(id))) untrack(() => (tab.visit = tab.visit.renewed((id) => id)));
  });

  $effect(() => {
    const kind = tab.visit.typed && kinds.called(tab.place.contexts[0] ?? '', tab.place.resource);
    if (kind) untrack(() => tab.settle(kind));
  });

  const reachable = $derived(JSON.stringify(kinds.reachable(tab.place.contexts)));
  $effect(() => {
    void reachable;
    untrack(() => kinds.load(tab.place.contexts, false));
    const timer = setInterval(() => document.hidden || kinds.load(tab.place.contexts, true), DISCOVERY_PERIOD);
    return () => clearInterval(timer);
  });
</script>

{#if tab.place.contexts.length}
  {#key tab.visit}
    {#if tab.visit.insight}
      {#await PAGES[tab.visit.insight]() then { default: Page }}<Page />{/await}
    {:else}<Browser />{/if}
  {/key}
{:else}
  <Welcome />
{/if}
