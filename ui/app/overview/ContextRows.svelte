<!-- The overview of several contexts. One that is not live says why in its own row. -->
<script lang="ts">
  import type { ContextOverview } from 'tauri-plugin-kubetend-api';
  import { ContextName, number, State, StatusBanner } from 'tauri-plugin-kubetend-api/svelte';
  import Meter from '../detail/Meter.svelte';
  import { contextStatusSources, hasKindError } from '../insight/states.js';
  import { statusByContext } from '../lib/status.js';
  import type { InsightStatus } from '../state/insight.svelte.js';
  import { getWorkspace } from '../state/workspace.svelte.js';
  import { countsOf, hasUnreadWorkloads, WORKLOADS } from './counts.js';
  import VerdictCounts from './VerdictCounts.svelte';

  let { overviews, insight }: { overviews: ContextOverview[]; insight: InsightStatus } = $props();
  const workspace = getWorkspace();
  const statuses = $derived(statusByContext(contextStatusSources(insight.sources)));
</script>

<table>
  <thead>
    <tr>
      <th>Context</th><th>Workloads</th><th>Nodes</th><th>Pods</th><th>CPU requested</th><th>Memory requested</th><th>
        Version
      </th>
    </tr>
  </thead>
  <tbody>
    {#each overviews as overview (overview.context)}
      {const { context, version, pods, capacity } = $derived(overview)}
      {const status = $derived(statuses.get(context))}
      <tr>
        <td class="context">
          <button class="link" data-stop onclick={(event) => workspace.tabFor(event).chooseContext(context)}>
            <ContextName id={context} />
          </button>
        </td>
        {#if status && status.state !== 'live' && !hasKindError({ status })}
          <td colspan="6" class="status">
            {#if status.login || (status.state === 'starting' && !status.staleSince)}
              <State {status} />
            {:else}
              <StatusBanner {context} {status} onresume={() => insight.resume(context)} />
            {/if}
          </td>
        {:else}
          <td>
            <VerdictCounts
              counts={countsOf(overview, WORKLOADS)}
              isPartial={hasUnreadWorkloads(overview)}
              unknownText="Unknown"
            />
          </td>
          <td><VerdictCounts counts={countsOf(overview, ['nodes'])} unknownText="Unknown" /></td>
          <td class={{ muted: pods === null }}>{pods === null ? 'Unknown' : number(pods)}</td>
          {#each ['CPU', 'Memory'] as name (name)}
            {const { requested, ceiling } = $derived(
              capacity.find((gauge) => gauge.name === name) ?? { requested: null, ceiling: null },
            )}
            <td>
              {#if requested !== null && ceiling}<Meter
                  label="{name} requested"
                  ratio={requested / ceiling}
                />{:else}<span class="muted">Unknown</span>{/if}
            </td>
          {/each}
          <td class="muted">{version}</td>
        {/if}
      </tr>
    {/each}
  </tbody>
</table>

<style>
  tbody td {
    padding-block: 6px;
    border-bottom: 1px solid var(--line);
  }
  .context button {
    max-width: 24vw;
    vertical-align: middle;
  }
  .status {
    white-space: normal;
  }
  .status :global(.banner) {
    padding: 0;
    border: 0;
    background: none;
  }
  @media (width < 1100px) {
    td :global([role='meter']) {
      display: none;
    }
    thead th {
      white-space: normal;
    }
  }
</style>
