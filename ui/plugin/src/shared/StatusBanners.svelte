<!-- Says why sources of a table are not live. If there are many banners, one summary replaces them. -->
<script lang="ts">
  import * as api from 'tauri-plugin-kubetend-api';
  import ContextName from './ContextName.svelte';
  import { count } from './format.js';
  import StatusBanner from './StatusBanner.svelte';
  import { getHost } from './host.js';
  import { isOnlySourceStopped, tally } from './states.js';
  import Banner from './Banner.svelte';

  interface Props {
    sources: api.SourceStatus[];
    /** The kind that is listed, as in a title. */
    kind: string;
    onresume: (context: string) => void;
    /** Removes from the view a context that no longer exists. */
    onforget?: (context: string) => void;
  }

  const MAX_BANNERS = 2;
  let { sources, kind, onresume, onforget }: Props = $props();
  const host = getHost();
  const spansNamespaces = $derived(new Set(sources.map(({ context }) => context)).size < sources.length);
  let isExpanded = $state(false);
  /** The contexts that have been live since the banners were mounted. */
  const liveContexts = new Set<string>();
  $effect.pre(() => {
    for (const { context, status } of sources) if (status.state === 'live') liveContexts.add(context);
  });

  // A problem of a whole context gets one banner, however many of its namespaces are in view.
  const banners = $derived.by(() => {
    const interrupted = sources.filter(
      ({ status }) => !status.login && (status.state === 'stopped' || status.error || status.staleSince),
    );
    const entries = interrupted.map((source) => {
      const isNamespaceOnly = source.status.error?.code === 'forbidden' || isOnlySourceStopped(source, sources);
      const part = isNamespaceOnly ? source.namespace : null;
      const key = JSON.stringify([source.context, source.status.state, part]);
      return { ...source, part, key };
    });
    return [...new Map(entries.map((banner) => [banner.key, banner])).values()];
  });
  const contexts = $derived(new Set(banners.map(({ context }) => context)));
  const stopped = $derived(banners.filter(({ status }) => status.stopReason === 'user'));
  const retryable = $derived(sources.filter(({ status }) => status.state === 'blocked' || status.state === 'retrying'));
  const needingLogin = $derived(retryable.filter(({ status }) => status.error?.code === 'terminalNeeded'));
  const nextLogin = $derived(needingLogin[0]?.context);

  function stateCounts(): string {
    const states = tally(banners.map(({ status }) => status));
    return states.map(({ word, amount }) => `${amount} ${word.toLowerCase()}`).join(', ');
  }

  function retryAll() {
    const watchers = retryable.flatMap(({ watcher }) => watcher ?? []);
    return Promise.all(watchers.map(api.restartWatcher)).catch(host.showError);
  }
</script>

<div class="banners">
  {#if banners.length > MAX_BANNERS}
    <Banner
      tone={retryable.length ? 'warning' : 'done'}
      headline="{count(contexts.size, 'context')} {contexts.size > 1 ? 'are' : 'is'} not live: {stateCounts()}"
      detail=""
    >
      {#if nextLogin && host.logIn}
        <button onclick={() => host.logIn?.(nextLogin)}>Log in to <ContextName id={nextLogin} /></button>
      {/if}
      {#if retryable.length > needingLogin.length}<button onclick={retryAll}>Retry all</button>{/if}
      {#if stopped.length}
        <button onclick={() => stopped.forEach(({ context }) => onresume(context))}>Resume all</button>
      {/if}
      <button aria-expanded={isExpanded} onclick={() => (isExpanded = !isExpanded)}>
        {isExpanded ? 'Hide' : 'Show'} each
      </button>
    </Banner>
  {/if}
  {#each banners.length <= MAX_BANNERS || isExpanded ? banners : [] as { key, context, part, status, watcher } (key)}
    <StatusBanner
      {context}
      {part}
      {status}
      {kind}
      wasLive={liveContexts.has(context)}
      watcher={spansNamespaces && !part ? undefined : watcher}
      onresume={() => onresume(context)}
      onforget={onforget && (() => onforget(context))}
    />
  {/each}
</div>

<style>
  .banners {
    flex: none;
    max-height: 40%;
    overflow: auto;
  }
</style>
