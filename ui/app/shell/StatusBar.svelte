<script lang="ts">
  import { Settings } from 'lucide';
  import { count, live, rangeLabel } from 'tauri-plugin-kubetend-api/svelte';
  import { shortcutLabel } from '../actions/keys.js';
  import { capitalised } from '../lib/format.js';
  import { changes } from '../state/changes.svelte.js';
  import { endedForwards } from '../state/forwards.svelte.js';
  import { journalProblem, kubeconfigProblems } from '../state/problems.js';
  import { shell } from '../state/shell.svelte.js';
  import { getWorkspace } from '../state/workspace.svelte.js';
  import LucideIcon from './LucideIcon.svelte';

  const { dock } = getWorkspace();
  // A connection that is waiting for a login, a retry or the user does not count as open.
  const connections: { state: string; login?: unknown }[] = $derived([...live.watchers, ...live.tasks]);
  const openCount = $derived(
    connections.filter(({ state, login }) => state === 'live' || (state === 'starting' && !login)).length,
  );
  const waitingCount = $derived(connections.length - openCount);
  const countTasks = (kind: string) => live.tasks.filter((task) => task.kind === kind).length;
  const terminalCount = $derived(countTasks('terminal'));
  const forwardCount = $derived(countTasks('forward'));
  const endedForwardCount = $derived([...endedForwards.values()].filter(({ reason }) => reason).length);
  const problems = $derived(kubeconfigProblems());
  const firstProblem = $derived(problems[0]);
  const journalError = $derived(journalProblem());
</script>

<footer class="bar">
  <button
    class="quiet small"
    aria-expanded={dock.isShowing('watchers')}
    title="Watchers ({shortcutLabel('w')})"
    onclick={() => dock.toggle('watchers')}
  >
    <span class="state {openCount ? 'good' : 'done'}">{count(openCount, 'open connection')}</span>
    {#if waitingCount}<span class="warning">· {waitingCount} waiting</span>{/if}
    {#if terminalCount}<span class="muted">· {count(terminalCount, 'terminal')}</span>{/if}
  </button>
  {#if forwardCount || endedForwardCount}
    <button class="quiet small" aria-expanded={dock.isShowing('forwards')} onclick={() => dock.toggle('forwards')}>
      {count(forwardCount, 'forward')}
      {#if endedForwardCount}<span class="warning">· {endedForwardCount} ended</span>{/if}
    </button>
  {/if}
  {#if changes.all.length}
    <button
      class="quiet small"
      aria-expanded={dock.isShowing('changes')}
      title="Changes ({shortcutLabel('u')})"
      onclick={() => dock.toggle('changes')}
    >
      {#if changes.unknownOutcomeIds.length}
        <span class="state warning">{count(changes.unknownOutcomeIds.length, 'change')} with unknown outcome</span>
      {:else if changes.inProgress.length}
        <span class="state warning">{count(changes.inProgress.length, 'change')} under way</span>
      {:else}Changes{/if}
    </button>
  {/if}
  {#if journalError}
    <button class="problem quiet small warning" title={journalError.message} onclick={() => dock.show('changes')}>
      <!-- The file's path is removed, because it would push the cause out of view. -->
      <span class="clip">{capitalised(journalError.message.replace(` ${journalError.source}`, ''))}</span>
    </button>
  {/if}
  {#if firstProblem}
    <button
      class="problem quiet small warning"
      title={firstProblem.source}
      onclick={() => shell.showManager('sources')}
    >
      <span class="clip">{count(problems.length, 'kubeconfig problem')}: {firstProblem.message}</span>
    </button>
  {/if}
  {#if shell.timeRange}
    <button
      class="problem quiet small warning"
      title="Logs, events, What changed and charts show only this range"
      onclick={() => (shell.dialog = 'timeRange')}
    >
      <span class="clip">Range: {rangeLabel(shell.timeRange)}</span>
    </button>
  {/if}
  <span class="grow"></span>
  <label class="muted" title="Move the view when the shell's current-context changes">
    <input type="checkbox" bind:checked={() => shell.followCurrent, (follow) => shell.setFollowCurrent(follow)} />Follow
    current-context
  </label>
  <button class="quiet small muted" onclick={() => shell.openPalette()}>
    Commands <kbd>{shortcutLabel('Mod+k')}</kbd>
  </button>
  <button class="quiet small muted" onclick={() => (shell.dialog = 'keys')}>
    Keys <kbd>{shortcutLabel('?')}</kbd>
  </button>
  <button class="quiet small muted" aria-label="Settings" title="Settings" onclick={() => (shell.dialog = 'settings')}>
    <LucideIcon icon={Settings} />
  </button>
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
