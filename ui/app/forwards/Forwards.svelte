<!-- The forwards that run, and those that are saved. A row keeps its place through Start and Stop. -->
<script lang="ts">
  import * as api from 'tauri-plugin-kubetend-api';
  import ContextName from 'tauri-plugin-kubetend-api/parts/shared/ContextName.svelte';
  import { bytes, count } from 'tauri-plugin-kubetend-api/parts/shared/format.js';
  import { live } from 'tauri-plugin-kubetend-api/parts/shared/live.svelte.js';
  import State from 'tauri-plugin-kubetend-api/parts/shared/State.svelte';
  import { openForward } from '../state/backend.js';
  import type { SavedForward } from '../state/formats.js';
  import { keyOf, requestOf, setSaved } from '../state/forwards.js';
  import { copyWithNotice, notices } from '../state/notices.svelte.js';
  import { stored } from '../state/stored.svelte.js';

  /** Those that were stopped here, and so can be started again. */
  let stopped = $state.raw<SavedForward[]>([]);
  const running = $derived(
    new Map(
      live.tasks.flatMap((task) =>
        [requestOf(task) ?? []].flat().map((request) => [keyOf(request), { request, task }]),
      ),
    ),
  );
  const saved = $derived(stored.forwards.value.forwards);
  const rows = $derived.by(() => {
    const all = [
      ...saved,
      ...stopped.filter(({ context }) => live.byId.has(context)),
      ...[...running.values()].map(({ request }) => request),
    ];
    return [...new Map(all.map((forward) => [keyOf(forward), forward]))].sort(
      ([a, one], [b, other]) => one.localPort - other.localPort || (a < b ? -1 : 1),
    );
  });

  // Traffic changes without an event.
  $effect(() => {
    const timer = setInterval(() => running.size && live.refreshTasks(), 1000);
    return () => clearInterval(timer);
  });

  const isTls = ({ port }: SavedForward) => /443$|https|tls/.test(String(port));

  function stop(forward: SavedForward, { id }: api.ConnectionInfo) {
    stopped = [...stopped, forward];
    api.stopConnection(id).catch(notices.fail);
  }
</script>

{#if rows.length}
  <!-- svelte-ignore a11y_no_noninteractive_tabindex (it scrolls by the keys) -->
  <ul aria-label="Port-forwards" tabindex="0">
    {#each rows as [key, forward] (key)}
      {const task = $derived(running.get(key)?.task)}
      {const address = $derived(`localhost:${forward.localPort}`)}
      {const isSaved = $derived(saved.some((other) => keyOf(other) === key))}
      {const exists = $derived(live.byId.has(forward.context))}
      {const trouble = $derived(
        exists ? (task?.error?.message ?? task?.forward?.lastFailure) : live.absence(forward.context),
      )}
      <li class="bar">
        <div class="grow">
          <div class="bar">
            <strong>{address}</strong>
            <span class="clip" title="{forward.target}:{forward.port}">→ {forward.target}:{forward.port}</span>
            {#if task}<State status={task} />{:else}<span class="state done">Stopped</span>{/if}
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
          {#if trouble}<p class="about prose bad">{trouble}</p>{/if}
        </div>
        <button
          class="quiet small"
          aria-label="Open {address} in the browser"
          disabled={!task}
          onclick={() => task && openForward(task.id, isTls(forward)).catch(notices.fail)}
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
          disabled={!exists}
          onclick={({ detail }) =>
            detail < 2 && (task ? stop(forward, task) : api.startForward(forward).catch(notices.fail))}
        >
          {task ? 'Stop' : 'Start'}
        </button>
      </li>
    {/each}
  </ul>
{:else}
  <div class="empty">
    <h2>No port-forwards</h2>
    <p>Choose a pod, a Service or a workload, and press <kbd>Shift F</kbd>.</p>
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
