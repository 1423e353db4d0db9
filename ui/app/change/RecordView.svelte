<!-- One change of the journal: how it went, its progress, and what can be done with it. -->
<script lang="ts">
  import type { ChangeRecord, Eviction } from 'tauri-plugin-kubetend-api';
  import { ContextName, count, live, lockIn, now, timeOfDay, unlockLabel } from 'tauri-plugin-kubetend-api/svelte';
  import { shortenHashes } from '../gitops/resources.js';
  import { capitalised } from '../lib/format.js';
  import { changes } from '../state/changes.svelte.js';
  import { copyWithNotice } from '../state/notices.svelte.js';
  import Capped from './Capped.svelte';
  import { earlierDay } from './day.js';
  import { setLock } from './locks.js';
  import { isInProgress, isDrain, PROGRESS, recordLabel } from './outcomes.js';
  import Results from './Results.svelte';

  const MAX_CONTEXTS = 3;
  let { record }: { record: ChangeRecord } = $props();
  const { at, contexts, summary, command, state, progress } = $derived(record);
  const { word, tone } = $derived(recordLabel(record));
  const day = $derived(earlierDay(at, now()));
  const remainingPods = $derived(progress?.evictions.filter(({ state }) => state !== 'settled') ?? []);
  const stopping = $derived.by(() => {
    if (state === 'sending' && record.objects[0]?.title.startsWith('Helm release '))
      return { label: 'Stop', effect: 'Ends helm at once, which may leave the release pending' };
    if (state === 'sending') return { label: 'Stop', effect: 'Changes already sent stay in place' };
    if (isDrain(record)) return { label: 'Stop', effect: 'The node stays cordoned' };
    return { label: 'Stop following', effect: 'It continues in the cluster' };
  });
</script>

{#snippet eviction({ pod, state, message }: Eviction)}
  <p class="prose">{pod} <span class={state === 'running' ? 'muted' : PROGRESS[state].tone}>{message}</span></p>
{/snippet}

<li>
  <time class="muted" datetime={new Date(at).toISOString()}>
    {timeOfDay(at)}
    {#if day}<span class="day">{day}</span>{/if}
  </time>
  <div class="grow">
    <div class="bar">
      <strong class="clip" title={summary}>{capitalised(shortenHashes(summary))}</strong>
      <span class="state {tone}">{word}</span>
    </div>
    <div class="about">
      <div class="where bar muted">
        {#if contexts.length > MAX_CONTEXTS}
          <span title={contexts.map(live.labelOf).join(', ')}>{count(contexts.length, 'context')}</span>
        {:else}
          {#each contexts as id (id)}<ContextName {id} />{/each}
        {/if}
        {#if record.program}<span>by {record.program}, through a loan</span>{/if}
        {#if progress && state !== 'undone'}
          {#if isInProgress(record)}
            <progress aria-label="Progress" max={progress.total || 1} value={progress.done}></progress>
            {#if progress.verdict}<span class={progress.verdict === 'Degraded' ? 'bad' : 'warning'}>
                {progress.verdict}
              </span>{/if}
          {/if}
          <span class="grow prose">{shortenHashes(progress.message)}</span>
        {/if}
      </div>
      <Results
        objects={record.objects}
        noun={record.program ? 'write' : 'object'}
        showsContexts={contexts.length > 1}
      />
      <Capped items={remainingPods} initialCount={20} noun="pod" row={eviction} />
    </div>
  </div>
  <div class="bar">
    {#if command}
      <button
        class="quiet small"
        title={command}
        onclick={() => copyWithNotice(command, `the ${command.split(' ')[0]} command`)}
      >
        Copy command
      </button>
    {/if}
    {#each isDrain(record) && isInProgress(record) ? contexts : [] as context (context)}
      {const info = $derived(live.byId.get(context))}
      {const lock = $derived(info && lockIn(info, ''))}
      {#if lock && lock !== 'readOnly'}
        <button class="quiet small" onclick={() => setLock(context, false)}>
          {contexts.length > 1 ? `${live.labelOf(context)}: ` : ''}{unlockLabel(lock)}
        </button>
      {/if}
    {/each}
    {#if record.tasks.length && isInProgress(record)}
      <button class="small" title={stopping.effect} onclick={() => changes.stop(record)}>{stopping.label}</button>
    {/if}
    {#if record.unfinishedDrains.length}
      <button class="small" aria-label="Continue: {summary}" onclick={() => changes.continueDrains(record)}>
        Continue…
      </button>
    {/if}
    {#if record.undoable}
      <button class="small" aria-label="Undo: {summary}" onclick={() => changes.undo(record)}>Undo…</button>
    {/if}
  </div>
</li>

<style>
  li {
    display: flex;
    gap: var(--s3);
    align-items: flex-start;
    padding: var(--s2) var(--s4);
    border-bottom: 1px solid var(--line);
  }
  time {
    flex: none;
    width: 6.2em;
    white-space: nowrap;
  }
  strong {
    font-weight: 600;
  }
  .day {
    display: block;
  }
  .day,
  .about {
    font-size: 0.92em;
  }
  .where > :global(.context-name) {
    flex: 0 1 auto;
    max-width: 100%;
  }
  .where {
    flex-wrap: wrap;
    row-gap: 0;
  }
  .where > .prose {
    flex-basis: 20em;
  }
  progress {
    flex: none;
    width: 96px;
    height: 4px;
    appearance: none;
  }
  progress::-webkit-progress-bar {
    border-radius: 2px;
    background: var(--line);
  }
  progress::-webkit-progress-value {
    border-radius: 2px;
    background: var(--accent);
  }
</style>
