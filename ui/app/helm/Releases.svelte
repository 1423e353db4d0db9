<!-- Lists the Helm releases in the tab's contexts and namespaces. -->
<script lang="ts">
  import { age, ContextName, live, now, number } from 'tauri-plugin-kubetend-api/svelte';
  import { idOf, keyOf } from 'tauri-plugin-kubetend-api/table';
  import CutName from '../detail/CutName.svelte';
  import { LiveInsight } from '../state/insight.svelte.js';
  import { getTab } from '../state/tab.svelte.js';
  import { matchesFilter } from '../insight/filter.js';
  import InsightLayout from '../insight/InsightLayout.svelte';
  import Release from './Release.svelte';
  import { toneOfRelease } from './status.js';

  const { visit } = getTab();
  const insight = new LiveInsight<'releases'>(() => ({ about: 'releases', sources: visit.sources }));
  const releases = $derived(insight.answer?.releases ?? []);
  const filteredReleases = $derived(
    releases.filter((release) =>
      matchesFilter(visit.filter, [
        live.labelOf(release.context),
        release.namespace,
        release.name,
        release.chart,
        release.version,
        release.status,
      ]),
    ),
  );
  const hasContexts = visit.place.contexts.length > 1;
</script>

<InsightLayout {insight} total={releases.length ? number(releases.length) : ''}>
  {#if filteredReleases.length}
    <table>
      <thead>
        <tr>
          {#if hasContexts}<th>Context</th>{/if}
          <th>Namespace</th><th>Name</th><th>Status</th><th>Chart</th><th>App version</th><th>Revision</th><th>Age</th>
        </tr>
      </thead>
      <tbody>
        {#each filteredReleases as release (keyOf(release))}
          <tr
            class={{ chosen: visit.opened && keyOf(visit.opened) === keyOf(release) }}
            onclick={() => (visit.opened = idOf(release))}
          >
            {#if hasContexts}<td><ContextName id={release.context} /></td>{/if}
            <td><CutName name={release.namespace} maxWidth="12vw" /></td>
            <td>
              <button class="link" data-stop><CutName name={release.name} maxWidth="18vw" /></button>
            </td>
            <td><span class="state {toneOfRelease(release.status)}">{release.status}</span></td>
            <td>{release.chart} {release.version}</td>
            <td>{release.appVersion}</td>
            <td>{release.revision}</td>
            <td>{release.at ? age(now() - release.at) : ''}</td>
          </tr>
        {/each}
      </tbody>
    </table>
  {:else if !insight.isLoading && !insight.failure}
    <div class="empty">
      <h2>
        {releases.length ? 'Nothing matches' : insight.isComplete ? 'No Helm releases' : 'Releases could not be read'}
      </h2>
      {#if !releases.length}<p>Releases are read from Helm's Secrets and ConfigMaps in the chosen namespaces.</p>{/if}
    </div>
  {/if}
  {#snippet beside()}
    {#if visit.opened}{#key visit.opened}<Release id={visit.opened} onclose={() => (visit.opened = null)} />{/key}{/if}
  {/snippet}
</InsightLayout>

<style>
  .chosen {
    background: var(--chosen);
  }
</style>
