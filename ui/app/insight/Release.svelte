<!-- One Helm release: its revisions and, behind Reveal, what one of them holds. -->
<script lang="ts">
  import type { Release, RowId } from 'tauri-plugin-kubetend-api';
  import { now } from 'tauri-plugin-kubetend-api/parts/shared/clock.js';
  import { age } from 'tauri-plugin-kubetend-api/parts/shared/format.js';
  import Icon from 'tauri-plugin-kubetend-api/parts/shared/Icon.svelte';
  import { live } from 'tauri-plugin-kubetend-api/parts/shared/live.svelte.js';
  import Tabs from 'tauri-plugin-kubetend-api/parts/shared/Tabs.svelte';
  import Diff from '../change/Diff.svelte';
  import Yaml from '../detail/Yaml.svelte';
  import Subject from '../shell/Subject.svelte';
  import { Insight } from '../state/insight.svelte.js';
  import { toneOfRelease } from './states.js';
  import Unseen from './Unseen.svelte';

  let { id, onclose }: { id: RowId; onclose: () => void } = $props();
  let [chosen, against] = $state<(number | undefined)[]>([]);
  let [isRevealed, page] = $state([false, 'Values']);
  /** It stays while another revision is being read. */
  let history = $state.raw<Release[]>([]);
  const shown = $derived(chosen ?? history[0]?.revision ?? 0);
  const other = $derived(against ?? history.find(({ revision }) => revision < shown)?.revision ?? 0);
  const insight = new Insight<'release'>(() => ({
    about: 'release',
    ...id,
    reveal: isRevealed ? [shown, other] : null,
  }));
  const content = $derived(insight.answer?.content);

  $effect.pre(() => {
    if (insight.answer && !insight.isLoading) history = insight.answer.history;
  });
</script>

<aside class="page" aria-label="Release {id.name}">
  <div class="tools bar wrap">
    <Subject {...id} />
    <span class="grow"></span>
    {#if live.may('reveal_secret')}
      <button class="small" disabled={!history.length} onclick={() => (isRevealed = !isRevealed)}>
        {isRevealed ? 'Hide' : 'Reveal'}
      </button>
    {/if}
    <button class="quiet small" aria-label="Close the release" onclick={onclose}><Icon name="close" /></button>
  </div>
  <Unseen {insight} isQuiet />
  <ol aria-label="Revisions">
    {#each history as { revision, status, chart, version, description, at } (revision)}
      <li>
        <button
          class="quiet"
          aria-pressed={revision === shown}
          onclick={() => ([chosen, against] = [revision, undefined])}
        >
          <strong>{revision}</strong>
          <span class="state {toneOfRelease(status)}">{status}</span>
          <span class="grow clip">{chart} {version} <span class="muted">{description}</span></span>
          <span class="muted">{at ? age(now() - at) : ''}</span>
        </button>
      </li>
    {:else}
      <li class="muted">{insight.isWhole ? 'This release is gone.' : ''}</li>
    {/each}
  </ol>
  {#if !isRevealed}
    <div class="empty">
      <p>A release's values and manifest may hold secrets, so they are read only when you choose Reveal.</p>
    </div>
  {:else}
    <Tabs label="Content" tabs={['Values', 'Manifest', 'Diff']} bind:current={page} />
    {#if content && page === 'Diff'}
      <div class="sheet stack">
        <label>
          From revision
          <select aria-label="From revision" bind:value={() => other, (revision) => (against = revision)}>
            <option value={0}>None</option>
            {#each history.filter(({ revision }) => revision !== shown) as { revision } (revision)}<option
                value={revision}
              >
                {revision}
              </option>{/each}
          </select>
          to {shown}
        </label>
        <p class="prose muted">{content.description}</p>
        {#each [['Values', content.valuesDiff], ['Manifest', content.manifestDiff]] as [title, diff] (title)}
          <h3>{title}</h3>
          {#if diff}<Diff {diff} />{:else}<p class="muted">No difference</p>{/if}
        {/each}
      </div>
    {:else if content}
      <Yaml
        yaml={page === 'Values' ? content.values || '# No values were given\n' : content.manifest}
        isSecret={false}
      />
    {/if}
  {/if}
</aside>

<style>
  aside.page {
    flex: none;
    width: 52%;
    border-left: 1px solid var(--line);
  }
  .tools > :global(.bar) {
    flex: 0 1 auto;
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
