<script lang="ts">
  import { capitalised, count } from 'tauri-plugin-kubetend-api/parts/shared/format.js';
  import { live } from 'tauri-plugin-kubetend-api/parts/shared/live.svelte.js';
  import { shown } from 'tauri-plugin-kubetend-api/parts/shared/chord.js';
  import { changes } from '../state/changes.svelte.js';
  import { journalProblem, kubeconfigProblems } from '../state/problems.js';
  import { shell } from '../state/shell.svelte.js';
  import { getWorkspace } from '../state/workspace.svelte.js';

  const { dock } = getWorkspace();
  // One that waits for a login, a retry or a person has nothing open.
  const all: { state: string; login?: unknown }[] = $derived([...live.watchers, ...live.tasks]);
  const open = $derived(all.filter(({ state, login }) => state === 'live' || (state === 'starting' && !login)).length);
  const waiting = $derived(all.length - open);
  const [terminals, forwards] = $derived(
    ['terminal', 'forward'].map((wanted) => live.tasks.filter(({ kind }) => kind === wanted).length),
  );
  const problems = $derived(kubeconfigProblems());
  const problem = $derived(problems[0]);
  const journal = $derived(journalProblem());
</script>

<footer class="bar">
  <button
    class="quiet small"
    aria-expanded={dock.shows('watchers')}
    title="Watchers (w)"
    onclick={() => dock.toggle('watchers')}
  >
    <span class="state {open ? 'good' : 'done'}">{count(open, 'open connection')}</span>
    {#if waiting}<span class="warning">· {waiting} waiting</span>{/if}
    {#if terminals}<span class="muted">· {count(terminals, 'terminal')}</span>{/if}
  </button>
  {#if forwards}
    <button class="quiet small" aria-expanded={dock.shows('forwards')} onclick={() => dock.toggle('forwards')}>
      {count(forwards, 'forward')}
    </button>
  {/if}
  {#if changes.all.length}
    <button
      class="quiet small"
      aria-expanded={dock.shows('changes')}
      title="Changes (u)"
      onclick={() => dock.toggle('changes')}
    >
      {#if changes.unknown.length}
        <span class="state warning">{count(changes.unknown.length, 'change')} with unknown outcome</span>
      {:else if changes.underWay.length}
        <span class="state warning">{count(changes.underWay.length, 'change')} under way</span>
      {:else}Changes{/if}
    </button>
  {/if}
  {#if journal}
    <button class="problem quiet small warning" title={journal.message} onclick={() => dock.show('changes')}>
      <!-- The path would push the cause out of sight. -->
      <span class="clip">{capitalised(journal.message.replace(` ${journal.source}`, ''))}</span>
    </button>
  {/if}
  {#if problem}
    <button class="problem quiet small warning" title={problem.source} onclick={() => shell.showManager('sources')}>
      <span class="clip">{count(problems.length, 'kubeconfig problem')}: {problem.message}</span>
    </button>
  {/if}
  <span class="grow"></span>
  <label class="muted" title="Move the view when the shell's current-context changes">
    <input type="checkbox" bind:checked={() => shell.followCurrent, (follow) => shell.setFollowCurrent(follow)} />Follow
    current-context
  </label>
  <button class="quiet small muted" onclick={() => shell.openPalette()}>Commands <kbd>{shown('Mod+k')}</kbd></button>
  <button class="quiet small muted" onclick={() => (shell.dialog = 'keys')}>Keys <kbd>?</kbd></button>
</footer>

<style>
  footer {
    grid-column: 1 / -1;
    min-width: 0;
    height: 28px;
    padding: 0 var(--s2);
    border-top: 1px solid var(--line);
    background: var(--surface);
    font-size: 12px;
    white-space: nowrap;
  }
  .problem {
    flex: 0 1 auto;
  }
</style>
