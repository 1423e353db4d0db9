<!-- Why parts of a table are not live. With many contexts in trouble, one band stands for them all. -->
<script lang="ts">
  import * as api from '../api/index.js';
  import ContextName from './ContextName.svelte';
  import { count } from './format.js';
  import Banner from './Banner.svelte';
  import { getHost } from './host.js';
  import { isStoppedAlone, tally } from './states.js';
  import Strip from './Strip.svelte';

  interface Props {
    sources: api.SourceStatus[];
    /** What is listed, as in a title. */
    kind: string;
    onresume: (context: string) => void;
    /** Takes a context that is gone out of the view. */
    onforget?: (context: string) => void;
  }

  const MOST = 2;
  let { sources, kind, onresume, onforget }: Props = $props();
  const host = getHost();
  const hasParts = $derived(new Set(sources.map(({ context }) => context)).size < sources.length);
  let isListed = $state(false);

  // What holds for a whole context is said once, however many of its namespaces are in view.
  const banners = $derived.by(() => {
    const troubled = sources.filter(
      ({ status }) => !status.login && (status.state === 'stopped' || status.error || status.staleSince),
    );
    const entries = troubled.map((source) => {
      const isOwn = source.status.error?.code === 'forbidden' || isStoppedAlone(source, sources);
      const part = isOwn ? source.namespace : null;
      return [JSON.stringify([source.context, source.status.state, part]), { ...source, part }] as const;
    });
    return [...new Map(entries)];
  });
  const contexts = $derived(new Set(banners.map(([, { context }]) => context)));
  const stopped = $derived(banners.filter(([, { status }]) => status.stopReason === 'user'));
  const waiting = $derived(sources.filter(({ status }) => status.state === 'blocked' || status.state === 'retrying'));
  const logins = $derived(waiting.filter(({ status }) => status.error?.code === 'terminalNeeded'));
  const nextLogin = $derived(logins[0]?.context);
  const retry = () =>
    Promise.all(waiting.flatMap(({ watcher }) => watcher ?? []).map(api.restartWatcher)).catch(host.fail);
</script>

<div class="banners">
  {#if banners.length > MOST}
    <Strip
      tone={waiting.length ? 'warning' : 'done'}
      headline="{count(contexts.size, 'context')} {contexts.size > 1 ? 'are' : 'is'} not live: {tally(
        banners.map(([, { status }]) => status),
      )
        .map(({ word, amount }) => `${amount} ${word.toLowerCase()}`)
        .join(', ')}"
      detail=""
    >
      {#if nextLogin && host.logIn}
        <button onclick={() => host.logIn?.(nextLogin)}>Log in to <ContextName id={nextLogin} /></button>
      {/if}
      {#if waiting.length > logins.length}<button onclick={retry}>Retry all</button>{/if}
      {#if stopped.length}
        <button onclick={() => stopped.forEach(([, { context }]) => onresume(context))}>Resume all</button>
      {/if}
      <button aria-expanded={isListed} onclick={() => (isListed = !isListed)}>{isListed ? 'Hide' : 'Show'} each</button>
    </Strip>
  {/if}
  {#each banners.length <= MOST || isListed ? banners : [] as [key, { context, part, status, watcher }] (key)}
    <Banner
      {context}
      {part}
      {status}
      {kind}
      watcher={hasParts && !part ? undefined : watcher}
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
