<!-- The changes that were made: how each went, its progress, and its undo. -->
<script lang="ts">
  import * as api from 'tauri-plugin-kubetend-api';
  import ContextName from 'tauri-plugin-kubetend-api/parts/shared/ContextName.svelte';
  import { capitalised, timeOfDay, unlockLabel } from 'tauri-plugin-kubetend-api/parts/shared/format.js';
  import { live } from 'tauri-plugin-kubetend-api/parts/shared/live.svelte.js';
  import { changes, goesOn } from '../state/changes.svelte.js';
  import { copyWithNotice, notices } from '../state/notices.svelte.js';
  import { setLock } from './locks.js';

  const STATES: Record<api.ChangeState | api.ProgressState, [string, string]> = {
    sending: ['Sending', 'done'],
    made: ['Done', 'good'],
    failed: ['Failed', 'bad'],
    unknown: ['Not known', 'warning'],
    undone: ['Undone', 'done'],
    running: ['Under way', 'warning'],
    held: ['Held up', 'warning'],
    settled: ['Done', 'good'],
    stopped: ['Sent', 'done'],
  };
</script>

{#if changes.all.length}
  <!-- svelte-ignore a11y_no_noninteractive_tabindex (it scrolls by the keys) -->
  <ul aria-label="Changes, newest first" tabindex="0">
    {#each changes.all as record (record.id)}
      {const { context, summary, command, state, progress, error, task } = $derived(record)}
      {const [word, tone] = $derived(STATES[state === 'made' && progress ? progress.state : state])}
      {const lock = $derived(live.byId.get(context)?.lock)}
      {const isDrain = $derived(summary.startsWith('drain'))}
      <li>
        <time class="muted">{timeOfDay(record.at)}</time>
        <div class="grow">
          <div class="bar">
            <strong class="clip" title={summary}>{capitalised(summary)}</strong>
            <span class="state {tone}">{isDrain && word === 'Sent' ? 'Stopped' : word}</span>
          </div>
          <div class="about bar muted">
            <ContextName id={context} />
            {#if progress && state !== 'undone'}
              {#if goesOn(record)}<progress aria-label="Progress" max={progress.total || 1} value={progress.done}
                ></progress>{/if}
              <span class="grow prose">{progress.message}</span>
            {/if}
          </div>
          {#if error}<p class="about prose bad">{capitalised(error.message)}</p>{/if}
          {#each record.objects.length > 1 ? record.objects.filter(({ error }) => error) : [] as { title, error }, index (index)}
            <p class="about prose">{title} <span class="bad">{error?.message}</span></p>
          {/each}
          {#each progress?.evictions.filter(({ state }) => state !== 'settled') ?? [] as { pod, state, message } (pod)}
            <p class="about prose">
              {pod} <span class={state === 'running' ? 'muted' : STATES[state][1]}>{message}</span>
            </p>
          {/each}
        </div>
        <div class="bar">
          {#if command}<button
              class="quiet small"
              title={command}
              onclick={() => copyWithNotice(command, 'the kubectl command')}
            >
              Copy command
            </button>{/if}
          {#if lock && lock !== 'readOnly' && isDrain && goesOn(record)}
            <button class="quiet small" onclick={() => setLock(context, false)}>{unlockLabel(lock)}</button>
          {/if}
          {#if task && goesOn(record)}
            <button
              class="small"
              title={isDrain ? 'The node stays cordoned' : 'The rollout itself goes on'}
              onclick={() => api.stopConnection(task).catch(notices.fail)}
            >
              {isDrain || state === 'sending' ? 'Stop' : 'Stop following'}
            </button>
          {/if}
          {#if record.undoable}
            <button class="small" aria-label="Undo: {summary}" onclick={() => changes.undo([record])}>Undo…</button>
          {/if}
        </div>
      </li>
    {/each}
  </ul>
{:else}
  <div class="empty">
    <h2>Nothing has been changed yet</h2>
    <p>Each change that you make is listed here until the app exits, with its progress and its undo.</p>
  </div>
{/if}

<style>
  ul {
    flex: 1;
    overflow: auto;
  }
  li {
    display: flex;
    gap: var(--s3);
    align-items: flex-start;
    padding: var(--s2) var(--s4);
    border-bottom: 1px solid var(--line);
  }
  strong {
    font-weight: 600;
  }
  .about {
    font-size: 0.92em;
  }
  .about > :global(.context-name) {
    flex: none;
    max-width: 40%;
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
