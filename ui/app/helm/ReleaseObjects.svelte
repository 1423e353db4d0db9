<!-- The objects of a release's newest revision, with their verdicts and their drift from its manifest. -->
<script lang="ts">
  import type { ReleaseObject, RowId } from 'tauri-plugin-kubetend-api';
  import CutName from '../detail/CutName.svelte';
  import SourceWarnings from '../insight/SourceWarnings.svelte';
  import { verdictLabel } from '../lib/verdict.js';
  import { LiveInsight } from '../state/insight.svelte.js';
  import { getWorkspace } from '../state/workspace.svelte.js';

  let { id }: { id: RowId } = $props();
  const workspace = getWorkspace();
  const insight = new LiveInsight<'releaseObjects'>(() => ({ about: 'releaseObjects', ...id }));
  const needsAttention = ({ isMissing, tone, drift }: ReleaseObject) =>
    isMissing || tone === 'bad' || tone === 'warning' || !!drift?.length;
  const objects = $derived.by(() => {
    const all = insight.answer?.objects ?? [];
    return [...all.filter(needsAttention), ...all.filter((object) => !needsAttention(object))];
  });
</script>

<SourceWarnings {insight} hidesContextBanners />
<!-- svelte-ignore a11y_no_noninteractive_tabindex (it scrolls by keyboard) -->
<ul aria-label="Objects" aria-busy={insight.isLoading} tabindex="0">
  {#each objects as { target, kind, isMissing, verdict, tone, drift }, index (index)}
    <li>
      <div class="bar">
        <span class="kind clip muted" title={kind}>{kind}</span>
        <div class="grow">
          {#if isMissing}<CutName name={target.name} />{:else}
            <button class="link" onclick={(event) => workspace.tabFor(event).openLink(target)}>
              <CutName name={target.name} />
            </button>
          {/if}
        </div>
        {#if isMissing}<span class="state bad">Missing</span>
        {:else if verdict}<span class="state {tone}">{verdictLabel(verdict, tone)}</span>{/if}
      </div>
      {#if drift?.length}<p class="prose warning">Differs from the manifest in {drift.join(', ')}</p>
      {:else if !drift && !isMissing && !insight.isLoading}<p class="muted">Not compared with the manifest</p>{/if}
    </li>
  {:else}
    <li class="muted">{insight.isLoading ? 'Loading…' : insight.isComplete ? 'Its manifest has no objects.' : ''}</li>
  {/each}
</ul>

<style>
  ul {
    padding: var(--s1) var(--s4);
    overflow: auto;
  }
  li {
    padding: 3px 0;
  }
  li + li {
    border-top: 1px solid var(--line);
  }
  .kind {
    flex: none;
    width: 11em;
  }
  .link {
    display: block;
    width: 100%;
    text-align: left;
  }
  p {
    padding-left: calc(11em + var(--s2));
  }
</style>
