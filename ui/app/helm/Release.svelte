<!-- Shows a Helm release's revisions, its objects and its actions and, after Reveal, the values and manifest of one revision. -->
<script lang="ts">
  import type { Release, RowId } from 'tauri-plugin-kubetend-api';
  import { age, Icon, live, now, Tabs } from 'tauri-plugin-kubetend-api/svelte';
  import { requiresWritable } from '../actions/changes.js';
  import Diff from '../change/Diff.svelte';
  import CutName from '../detail/CutName.svelte';
  import Yaml from '../detail/Yaml.svelte';
  import SourceWarnings from '../insight/SourceWarnings.svelte';
  import ObjectPath from '../shell/ObjectPath.svelte';
  import { LiveInsight } from '../state/insight.svelte.js';
  import { shell, type HelmAction } from '../state/shell.svelte.js';
  import ReleaseObjects from './ReleaseObjects.svelte';
  import { isPending, toneOfRelease } from './status.js';

  let { id, onclose }: { id: RowId; onclose: () => void } = $props();
  let selectedRevision = $state<number>();
  let selectedBase = $state<number>();
  let isRevealed = $state(false);
  let page = $state('Objects');
  /** A copy of the answer's revisions, so that the list stays on screen while another revision loads. */
  let history = $state.raw<Release[]>([]);
  const shownRevision = $derived(selectedRevision ?? history[0]?.revision ?? 0);
  /** The revision that the diff starts from. It defaults to the previous one, and 0 means none. */
  const baseRevision = $derived(
    selectedBase ?? history.find(({ revision }) => revision < shownRevision)?.revision ?? 0,
  );
  const insight = new LiveInsight<'release'>(() => ({
    about: 'release',
    ...id,
    reveal: isRevealed ? [shownRevision, baseRevision] : null,
  }));
  const content = $derived(insight.answer?.content);

  $effect.pre(() => {
    if (insight.answer && !insight.isLoading) history = insight.answer.history;
  });

  const mayChange = $derived(live.isPermitted('helm_version') && !requiresWritable());

  function toggleReveal() {
    isRevealed = !isRevealed;
    if (isRevealed && page === 'Objects') page = 'Values';
  }

  function request(action: HelmAction) {
    const isEarlier = shownRevision !== history[0]?.revision;
    shell.openHelmChange({ action, release: id, revision: isEarlier ? shownRevision : undefined });
  }

  function selectRevision(revision: number) {
    selectedRevision = revision;
    selectedBase = undefined;
  }
</script>

<aside class="page" aria-label="Release {id.name}">
  <div class="tools bar">
    <h2 class="grow"><CutName name={id.name} /></h2>
    {#if live.isPermitted('reveal_secret')}
      <button class="small" disabled={!history.length} onclick={toggleReveal}>
        {isRevealed ? 'Hide' : 'Reveal'}
      </button>
    {/if}
    <button class="quiet small" aria-label="Close the release" onclick={onclose}><Icon name="close" /></button>
  </div>
  <div class="path bar"><ObjectPath context={id.context} namespace={id.namespace} /></div>
  {#if mayChange && history[0]}
    {const { status } = $derived(history[0])}
    <div class="actions bar wrap" role="group" aria-label="Actions">
      {#if isPending(status)}<button onclick={() => request('helmMarkFailed')}>Mark as failed</button>{/if}
      <button disabled={history.length < 2} onclick={() => request('helmRollback')}>Roll back</button>
      <button disabled={isPending(status)} onclick={() => request('helmUpgrade')}>Upgrade</button>
      <button onclick={() => request('helmUninstall')}>Uninstall</button>
    </div>
  {/if}
  <SourceWarnings {insight} hidesContextBanners />
  <ol aria-label="Revisions">
    {#each history as { revision, status, chart, version, description, at } (revision)}
      <li>
        <button class="quiet" aria-pressed={revision === shownRevision} onclick={() => selectRevision(revision)}>
          <strong>{revision}</strong>
          <span class="state {toneOfRelease(status)}">{status}</span>
          <span class="grow clip">{chart} {version} <span class="muted">{description}</span></span>
          <span class="muted">{at ? age(now() - at) : ''}</span>
        </button>
      </li>
    {:else}
      <li class="muted">{insight.isComplete ? 'This release was uninstalled.' : ''}</li>
    {/each}
  </ol>
  <Tabs label="Content" tabs={['Objects', 'Values', 'Manifest', 'Diff']} bind:current={page} />
  {#if page === 'Objects'}
    <ReleaseObjects {id} />
  {:else if !isRevealed}
    <div class="empty">
      <p>A release's values and manifest may hold secrets, so they are shown only when you choose Reveal.</p>
    </div>
  {:else if content && page === 'Diff'}
    <div class="sheet stack">
      <label>
        From revision
        <select aria-label="From revision" bind:value={() => baseRevision, (revision) => (selectedBase = revision)}>
          <option value={0}>None</option>
          {#each history.filter(({ revision }) => revision !== shownRevision) as { revision } (revision)}<option
              value={revision}
            >
              {revision}
            </option>{/each}
        </select>
        to {shownRevision}
      </label>
      <p class="prose muted">{content.description}</p>
      {#each [['Values', content.valuesDiff], ['Manifest', content.manifestDiff]] as [title, diff] (title)}
        <h3>{title}</h3>
        {#if diff}<Diff {diff} />{:else}<p class="muted">No difference</p>{/if}
      {/each}
    </div>
  {:else if content}
    <Yaml yaml={page === 'Values' ? content.values || '# No values were given\n' : content.manifest} isSecret={false} />
  {/if}
</aside>

<style>
  aside.page {
    flex: none;
    width: 52%;
    border-left: 1px solid var(--line);
  }
  h2 {
    font-size: 1em;
  }
  .path,
  .actions {
    padding: var(--s1) var(--s4);
  }
  ol {
    flex: none;
    max-height: 30%;
    padding: var(--s1) var(--s2);
    overflow: auto;
    border-bottom: 1px solid var(--line);
  }
  ol button {
    gap: var(--s2);
    width: 100%;
    text-align: left;
  }
  ol button[aria-pressed='true'] {
    background: var(--chosen);
  }
</style>
