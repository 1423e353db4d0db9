<!--
  Says why a source is not live, and offers the actions that can fix it. It draws nothing while the source is healthy
  or a login is running.
-->
<script lang="ts">
  import * as api from 'tauri-plugin-kubetend-api';
  import { now } from './clock.js';
  import { age, statusLabel } from './format.js';
  import { timeOfDay } from './time.svelte.js';
  import { getHost } from './host.js';
  import { live } from './live.svelte.js';
  import Banner from './Banner.svelte';

  interface Props {
    context: string;
    /** The affected part, such as a namespace, if it is not the whole context. */
    part?: string | null;
    /** The kind that is listed, as in the title. */
    kind?: string;
    status: api.Status;
    /** Whether the source was live earlier. */
    wasLive?: boolean;
    onresume: () => void;
    /** Removes from the view a context that no longer exists. */
    onforget?: () => void;
    /** The watcher that Retry restarts. By default, Retry restarts all the context's watchers that are not live. */
    watcher?: string | null;
    onretry?: () => void;
  }

  let { context, part, kind, status, wasLive, onresume, onforget, watcher, onretry }: Props = $props();
  const host = getHost();
  const needsTerminal = $derived(status.error?.code === 'terminalNeeded');
  const mayLogIn = $derived(
    ['terminalNeeded', 'loginFailed', 'unauthorized'].includes(status.error?.code ?? '') &&
      live.byId.get(context)?.terminalLogin &&
      !!host.logIn,
  );
  const name = $derived(live.labelOf(context) + (part ? ` (${part})` : ''));
  const isStoppedByUser = $derived(status.stopReason === 'user');
  const isRemoved = $derived(
    !live.byId.has(context) &&
      (status.stopReason === 'contextRemoved' || (isStoppedByUser && live.removedContexts.has(context))),
  );
  const headline = $derived.by(() => {
    if (status.login || status.renamedTo) return '';
    if (isRemoved) return live.missingReason(context);
    if (status.state === 'stopped')
      return isStoppedByUser ? `You stopped this view of ${name}` : `${name} is not being watched`;
    if (status.state === 'blocked') return blockedHeadline(status.error?.code);
    if (status.staleSince)
      return `${name} has been stale since ${timeOfDay(status.staleSince)} (${age(now() - status.staleSince)})`;
    return status.error ? `${name} is not responding` : '';
  });
  const detail = $derived.by(() => {
    if (isRemoved && isStoppedByUser)
      return 'You had stopped this view, and it stays stopped if the context comes back.';
    if (isRemoved && !live.removedContexts.has(context)) return 'This view starts if a context of that name appears.';
    if (isRemoved) return 'This view resumes if the context comes back.';
    if (kind && status.state === 'blocked' && status.error?.code === 'unknownResource')
      return 'The API server does not serve this kind. Rows appear here once its CRD is installed.';
    return status.error?.message ?? (status.staleSince ? 'It is catching up with the server.' : '');
  });

  function blockedHeadline(code?: api.ErrorCode): string {
    if (code === 'unknownResource' && wasLive) return `This kind was removed from ${live.labelOf(context)}`;
    if (code === 'unknownResource') return `${live.labelOf(context)} has no ${kind ? `kind ${kind}` : 'such kind'}`;
    if (code === 'forbidden')
      return kind
        ? `You may not list ${kind} in ${part ? `${part} of ` : ''}${live.labelOf(context)}`
        : `You may not read this in ${name}`;
    if (code === 'terminalNeeded') return `${live.labelOf(context)} needs you to log in`;
    if (code === 'loginFailed') return `The login to ${live.labelOf(context)} failed`;
    if (code === 'unauthorized') return `${live.labelOf(context)} does not accept your credentials`;
    if (code === 'invalidConfig') return `${live.labelOf(context)} has a problem in the kubeconfig`;
    return `${name} is blocked`;
  }

  function retry() {
    const notLive = () => live.watchersOf(context).filter(({ state }) => state !== 'live');
    const ids = watcher ? [watcher] : notLive().map(({ id }) => id);
    Promise.all(ids.map(api.restartWatcher)).catch(host.showError);
  }
</script>

{#if headline}
  <Banner tone={statusLabel(status).tone} {headline} {detail}>
    {#if status.nextRetryAt}<span class="muted next">Next try in {age(status.nextRetryAt - now() + 999)}</span>{/if}
    {#if status.state !== 'stopped'}
      {#if mayLogIn}<button onclick={() => host.logIn?.(context)}>Log in on a terminal</button>{/if}
      {#if host.explainForbidden && status.error?.code === 'forbidden' && detail.includes(' in API group ')}
        <button onclick={() => host.explainForbidden?.(context, detail)}>Which rule is missing?</button>
      {/if}
      {#if !needsTerminal}<button onclick={onretry ?? retry}>Retry</button>{/if}
    {:else if !isRemoved}
      <button onclick={onresume}>Resume</button>
    {:else if onforget}
      <button onclick={onforget}>Remove from the view</button>
    {/if}
  </Banner>
{/if}

<style>
  .next {
    flex: none;
  }
</style>
