<!-- Says why something is not live, and what to do about it. Draws nothing while all is well. -->
<script lang="ts">
  import * as api from '$plugin/api/index.js';
  import { now } from '$plugin/shared/clock.js';
  import { age, stateOf, timeOfDay } from '$plugin/shared/format.js';
  import { live } from '$plugin/shared/live.svelte.js';
  import { shell } from '../state/shell.svelte.js';

  interface Props {
    context: string;
    /** What it is about, if not the whole context. */
    part?: string | null;
    status: api.Status;
    onresume: () => void;
    /** Takes a context that is gone out of the view. */
    onforget?: () => void;
    /** Without it, Retry restarts the context's watchers that are not live. */
    watcher?: string | null;
  }

  let { context, part, status, onresume, onforget, watcher }: Props = $props();
  const name = $derived(live.name(context) + (part ? ` (${part})` : ''));
  const removed = $derived(status.stopReason === 'contextRemoved' && !live.byId.has(context));
  const headline = $derived.by(() => {
    if (status.login) return `${name} is waiting for login through ${status.login.command}`;
    if (removed) return `${name} ${watcher === null ? 'is not in' : 'was removed from'} the kubeconfig`;
    if (status.stopReason === 'finished') return 'The log has ended';
    if (status.state === 'stopped')
      return status.stopReason === 'user' ? `You stopped this view of ${name}` : `${name} is not being watched`;
    if (status.state === 'blocked') return `${name} is blocked`;
    if (status.staleSince)
      return `${name} has been stale since ${timeOfDay(status.staleSince)} (${age(now() - status.staleSince)})`;
    return status.error ? `${name} is not answering` : '';
  });
  const detail = $derived.by(() => {
    if (status.login) return status.login.output || 'If a browser tab has opened, finish the login there.';
    if (removed) return 'This view resumes if the context comes back.';
    return status.error?.message ?? (status.staleSince ? 'It has restarted, and is listing again.' : '');
  });

  function retry() {
    const ids = watcher
      ? [watcher]
      : live
          .watchersOf(context)
          .filter(({ state }) => state !== 'live')
          .map(({ id }) => id);
    Promise.all(ids.map(api.restartWatcher)).catch(shell.fail);
  }
</script>

{#if headline}
  <div class="banner bar {stateOf(status).tone}" role="status">
    <div class="grow">
      <strong class="prose">{headline}</strong>
      {#if detail}<p class="prose">{detail}</p>{/if}
    </div>
    {#if status.nextRetryAt}<span class="muted next">Next try in {age(status.nextRetryAt - now() + 999)}</span>{/if}
    {#if status.login}
      <button onclick={() => api.stopContext(context).catch(shell.fail)}>Cancel</button>
    {:else if status.state !== 'stopped'}
      <button onclick={retry}>Retry</button>
    {:else if !removed}
      <button onclick={onresume}>Resume</button>
    {:else if onforget}
      <button onclick={onforget}>Take out of the view</button>
    {/if}
  </div>
{/if}

<style>
  .banner {
    padding: var(--s2) var(--s4);
    border-bottom: 1px solid var(--line);
    background: color-mix(in srgb, currentColor 9%, var(--bg));
  }
  .done strong,
  p,
  button {
    color: var(--text);
  }
  strong {
    font-weight: 600;
  }
  p {
    max-height: 7em;
    overflow: auto;
  }
  .next {
    flex: none;
  }
</style>
