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
  import { StableList } from './stable-list.svelte.js';
  import { getPanel } from './panel-state.svelte.js';
  import StopRestart from './StopRestart.svelte';
  import ConnectionRow from './ConnectionRow.svelte';
  import WatcherRow from './WatcherRow.svelte';

  const action = new Action();
  const panel = getPanel();
  let selection = $state.raw<string[]>([]);
  const selectedIds = $derived(live.watchers.map(({ id }) => id).filter((id) => selection.includes(id)));
  const activeContexts = $derived([
    ...new Set([
      ...[...live.watchers, ...live.tasks].map(({ context }) => context),
      ...live.logins.flatMap(({ contexts }) => contexts),
    ]),
  ]);
  const contexts = new StableList(() => activeContexts.map((id) => ({ id })));
  const watchers = new StableList(() => live.watchers);
  const connections = new StableList(() => live.tasks);
  const connectionCounts = $derived.by(() => {
    const kinds = [...new Set(live.tasks.map(({ kind }) => kind))];
    return kinds.map((kind) => count(live.tasks.filter((connection) => connection.kind === kind).length, kind));
  });
  const memory = $derived(live.watchers.reduce((sum, watcher) => sum + watcher.bytes, 0));

  function postponeRemoval() {
    for (const list of [contexts, watchers, connections]) list.postponeRemoval();
  }

  // The backend sends no event when counts or activity change, so the page polls for them.
  $effect(() => {
    const refresh = () => Promise.all([live.refreshWatchers(), live.refreshTasks()]);
    void refresh();
    const timer = setInterval(refresh, 1000);
    return () => clearInterval(timer);
  });
</script>

<div class="toolbar bar">
  <span class="clip grow muted">
    {[count(live.watchers.length, 'watcher'), ...connectionCounts, bytes(memory)].join(' · ')}
  </span>
  <Outcome {action} />
  {#if live.isPermitted('history')}<button
      class="small quiet"
      onclick={single(() => action.run(() => copy(diagnostics(panel.host.logFile))))}
    >
      Copy diagnostics
    </button>{/if}
  {#if selectedIds.length}
    <StopRestart {action} scope="watcher" ids={selectedIds} name="{selectedIds.length} selected" showsName />
  {:else if activeContexts.length}
    <StopRestart {action} scope="all" ids={['']} name="all" showsName />
  {/if}
</div>

{#if contexts.rows.length}
  <div class="scroll">
    <table aria-label="Watchers" onpointermove={postponeRemoval}>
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
                name="all of {live.labelOf(context)}"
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
              selected={selectedIds.includes(watcher.id)}
              ontoggle={() => (selection = toggled(selectedIds, watcher.id))}
            />
          {/each}
          {#each connections.rows.filter(({ item }) => item.context === context) as { item: connection, ended } (connection.id)}
            <ConnectionRow {connection} {ended} {action} />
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
