<script lang="ts">
  import { Action } from '../shared/action.svelte.js';
  import { single } from '../shared/clicks.js';
  import { copy } from '../shared/clipboard.js';
  import ContextName from '../shared/ContextName.svelte';
  import { bytes, count } from '../shared/format.js';
  import { toggled } from '../shared/lists.js';
  import { live } from '../shared/live.svelte.js';
  import Outcome from '../shared/Outcome.svelte';
  import { diagnostics } from './diagnostics.js';
  import { Lingering } from './lingering.svelte.js';
  import { getPanel } from './shared.svelte.js';
  import StopRestart from './StopRestart.svelte';
  import TaskRow from './TaskRow.svelte';
  import WatcherRow from './WatcherRow.svelte';

  const [action, panel] = [new Action(), getPanel()];
  let ticks = $state.raw<string[]>([]);
  const ticked = $derived(live.watchers.map(({ id }) => id).filter((id) => ticks.includes(id)));
  const busy = $derived([
    ...new Set([
      ...[...live.watchers, ...live.tasks].map(({ context }) => context),
      ...live.logins.flatMap(({ contexts }) => contexts),
    ]),
  ]);
  const contexts = new Lingering(() => busy.map((id) => ({ id })));
  const watchers = new Lingering(() => live.watchers);
  const tasks = new Lingering(() => live.tasks);
  const others = $derived(
    [...new Set(live.tasks.map(({ kind }) => kind))].map((kind) =>
      count(live.tasks.filter((task) => task.kind === kind).length, kind),
    ),
  );
  const memory = $derived(live.watchers.reduce((sum, watcher) => sum + watcher.bytes, 0));

  function holdStill() {
    for (const list of [contexts, watchers, tasks]) list.holdStill();
  }

  // Counts and activity change without an event.
  $effect(() => {
    const refresh = () => Promise.all([live.refreshWatchers(), live.refreshTasks()]);
    void refresh();
    const timer = setInterval(refresh, 1000);
    return () => clearInterval(timer);
  });
</script>

<div class="toolbar bar">
  <span class="clip grow muted">
    {[count(live.watchers.length, 'watcher'), ...others, bytes(memory)].join(' · ')}
  </span>
  <Outcome {action} />
  {#if live.may('history')}<button
      class="small quiet"
      onclick={single(() => action.run(() => copy(diagnostics(panel.host.logFile))))}
    >
      Copy diagnostics
    </button>{/if}
  {#if ticked.length}
    <StopRestart {action} scope="watcher" ids={ticked} name="{ticked.length} selected" spelled />
  {:else if busy.length}
    <StopRestart {action} scope="all" ids={['']} name="all" spelled />
  {/if}
</div>

{#if contexts.rows.length}
  <div class="scroll">
    <table aria-label="Watchers" onpointermove={holdStill}>
      <thead>
        <tr>
          <th aria-label="Selected"></th>
          <th>Watching</th>
          <th>State</th>
          <th>Used by</th>
          <th class="figure">Age</th>
          <th class="figure">Objects</th>
          <th class="figure">Memory</th>
          <th class="optional">Events, 1 min</th>
          <th class="figure optional">Reconnects</th>
          <th aria-label="Actions"></th>
        </tr>
      </thead>
      {#each contexts.rows as { item: { id: context }, ended } (context)}
        <tbody>
          <tr class="group">
            <th colspan="7" scope="rowgroup"><div class="bar"><ContextName id={context} /></div></th>
            <td class="optional" colspan="2"></td>
            <td>
              <StopRestart
                {action}
                scope="context"
                ids={[context]}
                name="all of {live.name(context)}"
                disabled={ended}
              />
            </td>
          </tr>
          {#each live.logins.filter(({ contexts }) => contexts.includes(context)) as { command, output } (command)}
            <tr class="note">
              <td></td>
              <td class="prose warning" colspan="9">Waiting for login through {command}{output && `: ${output}`}</td>
            </tr>
          {/each}
          {#each watchers.rows.filter(({ item }) => item.context === context) as { item: watcher, ended } (watcher.id)}
            <WatcherRow
              {watcher}
              {ended}
              {action}
              ticked={ticked.includes(watcher.id)}
              ontick={() => (ticks = toggled(ticked, watcher.id))}
            />
          {/each}
          {#each tasks.rows.filter(({ item }) => item.context === context) as { item: task, ended } (task.id)}
            <TaskRow {task} {ended} {action} />
          {/each}
        </tbody>
      {/each}
    </table>
  </div>
{:else}
  <div class="empty">
    <h2>Nothing is being watched</h2>
    <p>There is no connection to any cluster. A watcher starts when a view asks for one.</p>
  </div>
{/if}
