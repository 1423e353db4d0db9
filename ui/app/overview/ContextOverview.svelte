<!-- The overview of one context. -->
<script lang="ts">
  import type { ContextOverview } from 'tauri-plugin-kubetend-api';
  import { count, live, number } from 'tauri-plugin-kubetend-api/svelte';
  import Meter from '../detail/Meter.svelte';
  import { iconOf } from '../shell/kind-icons.js';
  import LucideIcon from '../shell/LucideIcon.svelte';
  import { kinds } from '../state/kinds.svelte.js';
  import { getTab } from '../state/tab.svelte.js';
  import { getWorkspace } from '../state/workspace.svelte.js';
  import { amountText, countsOf, WORKLOADS } from './counts.js';
  import RecentChanges from './RecentChanges.svelte';
  import VerdictCounts from './VerdictCounts.svelte';

  let { overview, isLoading }: { overview: ContextOverview; isLoading: boolean } = $props();
  const { context, version, pods, capacity, nodesWithoutMetrics } = $derived(overview);
  const tab = getTab();
  const workspace = getWorkspace();
  const unknownText = $derived(isLoading ? 'Loading…' : 'Unknown');
  const hasDegraded = $derived(overview.kinds.some(({ counts }) => counts.some(([verdict]) => verdict === 'Degraded')));

  function whyUnknown(label: string): string {
    if (isLoading) return unknownText;
    if (label === 'Used') return 'Unknown: no node metrics';
    return tab.visit.sources.some(({ namespace }) => namespace) ? 'Choose all namespaces to see it' : unknownText;
  }
</script>

{#snippet kindLink(resource: string)}
  <dt>
    <button
      class="link"
      data-stop
      onclick={(event) => workspace.tabFor(event).openKind({ resource, namespaced: resource !== 'nodes' })}
    >
      <LucideIcon icon={iconOf(resource)} />{kinds.label(resource)}
    </button>
  </dt>
{/snippet}

<div class="cards">
  <section class="card stack" aria-label="Workloads">
    <div class="bar">
      <h2 class="grow">Workloads</h2>
      <button class={['small', { primary: hasDegraded }]} data-stop onclick={() => tab.openInsight('problems')}>
        Show problems
      </button>
    </div>
    <dl class="facts">
      {#each WORKLOADS as resource (resource)}
        {@render kindLink(resource)}
        <dd><VerdictCounts counts={countsOf(overview, [resource])} {unknownText} /></dd>
      {/each}
      {@render kindLink('pods')}
      <dd>{pods === null ? unknownText : `${number(pods)} active`}</dd>
    </dl>
  </section>
  <section class="card stack" aria-label="Cluster">
    <h2>Cluster</h2>
    <dl class="facts">
      {@render kindLink('nodes')}
      <dd><VerdictCounts counts={countsOf(overview, ['nodes'])} {unknownText} /></dd>
      <dt>Kubernetes</dt>
      <dd>{version ?? unknownText}</dd>
      <dt>Server</dt>
      <dd class="clip" title={live.byId.get(context)?.server}>{live.byId.get(context)?.server}</dd>
    </dl>
  </section>
  {#each capacity as gauge (gauge.name)}
    {const { name, used, requested, ceiling } = $derived(gauge)}
    {#if ceiling}
      <section class="card stack" aria-label={name}>
        <div class="bar">
          <h2 class="grow">Cluster {name === 'CPU' ? name : name.toLowerCase()}</h2>
          <span class="muted">{amountText(gauge, ceiling)} allocatable</span>
        </div>
        <dl class="facts">
          {#each Object.entries({ Used: used, Requested: requested }) as [label, amount] (label)}
            <dt>{label}</dt>
            <dd>
              {#if amount === null}
                <span class="muted">{whyUnknown(label)}</span>
              {:else}
                <Meter label="{name} {label.toLowerCase()}" ratio={amount / ceiling} text={amountText(gauge, amount)} />
              {/if}
            </dd>
          {/each}
        </dl>
        {#if used !== null && nodesWithoutMetrics}
          <p class="muted">Used leaves out {count(nodesWithoutMetrics, 'node')} without metrics.</p>
        {/if}
      </section>
    {/if}
  {/each}
</div>
<RecentChanges />

<style>
  .cards {
    display: grid;
    grid-template-columns: repeat(2, minmax(0, 1fr));
    gap: var(--s3);
    padding: var(--s4);
  }
  h2 {
    font-size: 1em;
  }
  .facts {
    row-gap: 6px;
  }
  dt .link {
    gap: 6px;
    vertical-align: top;
  }
</style>
