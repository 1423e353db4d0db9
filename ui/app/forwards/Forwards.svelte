<!-- Lists the running and the saved port-forwards. A row keeps its position when it is started or stopped. -->
<script lang="ts">
  import * as api from 'tauri-plugin-kubetend-api';
  import { bytes, ContextName, count, Icon, live, State } from 'tauri-plugin-kubetend-api/svelte';
  import { shortcutLabel } from '../actions/keys.js';
  import { openForward } from '../state/backend.js';
  import type { SavedForward } from '../state/formats.js';
  import { endedForwards, forwardKey, forwardRequestOf, setSaved } from '../state/forwards.svelte.js';
  import { copyWithNotice, notices } from '../state/notices.svelte.js';
  import { preferences } from '../state/preferences.svelte.js';

  const running = $derived.by(() => {
    const byKey = new Map<string, { request: SavedForward; task: api.ConnectionInfo }>();
    for (const task of live.tasks) {
      const request = forwardRequestOf(task);
      if (request) byKey.set(forwardKey(request), { request, task });
    }
    return byKey;
  });
  const saved = $derived(preferences.forwards.value.forwards);
  const rows = $derived.by(() => {
    const all = [
      ...saved,
      ...[...endedForwards.values()].map(({ forward }) => forward),
      ...[...running.values()].map(({ request }) => request),
    ];
    const byKey = new Map(all.map((forward) => [forwardKey(forward), forward]));
    return [...byKey].sort(([keyA, a], [keyB, b]) => a.localPort - b.localPort || (keyA < keyB ? -1 : 1));
  });

  // The backend sends no event when the traffic counters change, so they are polled.
  $effect(() => {
    const timer = setInterval(() => {
      if (running.size) void live.refreshTasks();
    }, 1000);
    return () => clearInterval(timer);
  });

  const isTls = ({ port }: SavedForward) => /443$|https|tls/.test(String(port));

  function stop(forward: SavedForward, { id }: api.ConnectionInfo) {
    endedForwards.set(forwardKey(forward), { forward });
    api.stopConnection(id).catch(notices.showError);
  }

  function startOrStop(event: MouseEvent, forward: SavedForward, task?: api.ConnectionInfo) {
    const isRepeatedClick = event.detail >= 2;
    if (isRepeatedClick) return;
    if (task) stop(forward, task);
    else api.startForward(forward).then(() => endedForwards.set(forwardKey(forward), { forward }), notices.showError);
  }
</script>

{#if rows.length}
  <!-- svelte-ignore a11y_no_noninteractive_tabindex (it scrolls by the keys) -->
  <ul aria-label="Port-forwards" tabindex="0">
    {#each rows as [key, forward] (key)}
      {const task = $derived(running.get(key)?.task)}
      {const address = $derived(`localhost:${forward.localPort}`)}
      {const isSaved = $derived(saved.some((other) => forwardKey(other) === key))}
      {const contextExists = $derived(live.byId.has(forward.context))}
      {const endReason = $derived(task ? undefined : endedForwards.get(key)?.reason)}
      {const errorMessage = $derived(
        contextExists
          ? (task?.error?.message ?? task?.forward?.lastFailure ?? endReason)
          : live.missingReason(forward.context),
      )}
      <li class="bar">
        <div class="grow">
          <div class="bar">
            <strong>{address}</strong>
            <span class="clip" title="{forward.target}:{forward.port}">→ {forward.target}:{forward.port}</span>
            {#if task}<State status={task} />{:else}<span class="state done">
                {endReason ? 'Ended' : 'Stopped'}
              </span>{/if}
          </div>
          <div class="about bar muted">
            <ContextName id={forward.context} />
            <span class="clip">
              {[
                `/ ${forward.namespace}`,
                task?.forward?.pod,
                task?.forward && count(task.forward.connections, 'connection'),
                task?.traffic && `↑${bytes(task.traffic.sent)} ↓${bytes(task.traffic.received)}`,
              ]
                .filter(Boolean)
                .join(' · ')}
            </span>
          </div>
          {#if errorMessage}<p class="about prose bad">{errorMessage}</p>{/if}
        </div>
        <button
          class="quiet small"
          aria-label="Open {address} in the browser"
          disabled={!task}
          onclick={() => task && openForward(task.id, isTls(forward)).catch(notices.showError)}
        >
          Open
        </button>
        <button class="quiet small" aria-label="Copy {address}" onclick={() => copyWithNotice(address, address)}>
          Copy
        </button>
        <label title="A saved forward stays in this list, and starts only on a click">
          <input
            type="checkbox"
            aria-label="Keep {address}"
            bind:checked={() => isSaved, (keep) => setSaved(forward, keep)}
          />Saved
        </label>
        <button
          class="small switch"
          aria-label="{task ? 'Stop' : 'Start'} {address}"
          disabled={!contextExists}
          onclick={(event) => startOrStop(event, forward, task)}
        >
          {task ? 'Stop' : 'Start'}
        </button>
        {#if endReason}
          <button class="quiet small" aria-label="Dismiss {address}" onclick={() => endedForwards.delete(key)}>
            <Icon name="close" />
          </button>
        {/if}
      </li>
    {/each}
  </ul>
{:else}
  <div class="empty">
    <h2>No port-forwards</h2>
    <p>Choose a pod, a Service or a workload, and press <kbd>{shortcutLabel('Shift+f')}</kbd>.</p>
  </div>
{/if}

<style>
  ul {
    flex: 1;
    overflow: auto;
  }
  li {
    padding: var(--s2) var(--s4);
    border-bottom: 1px solid var(--line);
  }
  strong {
    font-weight: 600;
  }
  .about {
    font-size: 0.92em;
  }
  .about .clip {
    flex-shrink: 20;
  }
  .switch {
    width: 52px;
    margin-left: var(--s2);
  }
</style>
