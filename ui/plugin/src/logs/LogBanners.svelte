<!-- The banners above a log, which say which lines are missing and why. -->
<script lang="ts">
  import * as api from '../api/index.js';
  import { count } from '../shared/format.js';
  import StatusBanner from '../shared/StatusBanner.svelte';
  import Banner from '../shared/Banner.svelte';
  import { getHost } from '../shared/host.js';
  import { live } from '../shared/live.svelte.js';

  let { frame, pod, onresume }: { frame: api.LogFrame; pod?: string; onresume: (context: string) => void } = $props();
  const host = getHost();
  const isMissing = ({ status }: api.LogSourceStatus) => status.error?.code === 'notFound';
  const missing = $derived(frame.sources.filter(isMissing));
  // A context gets one banner, however many of its pods were chosen.
  const interruptedContexts = $derived.by(() => {
    const sources = frame.sources.filter(
      (source) => !isMissing(source) && (source.status.error || source.status.state === 'stopped'),
    );
    return [...new Map(sources.map(({ context, status }) => [context, status]))];
  });
  const hasNoPods = $derived(frame.sources.every(({ status, pods }) => status.state === 'live' && !pods));
  const onlyContainer = $derived(frame.containers.length === 1 ? frame.containers[0] : undefined);
  const hasNoEarlierRun = $derived(
    frame.containers.length > 0 && frame.containers.every(({ state }) => state === 'noEarlierRun'),
  );
</script>

<div class="notes">
  {#each interruptedContexts as [context, status] (context)}
    <StatusBanner
      {context}
      part="log"
      {status}
      onresume={() => onresume(context)}
      onretry={() => api.restartContext(context).catch(host.showError)}
    />
  {/each}
  {#if missing[0]}
    <Banner
      tone="done"
      headline="There is no {missing[0].target} in {missing.map(({ context }) => live.labelOf(context)).join(', ')}"
      detail=""
    />
  {/if}
  {#if frame.leftOut}
    <Banner
      tone="warning"
      headline="{count(frame.leftOut, 'more container')} {frame.leftOut > 1 ? 'are' : 'is'} left out"
      detail="A log follows {frame.limit} at most. Choose one container, or fewer pods."
    />
  {/if}
  {#if hasNoPods}
    <Banner
      tone="done"
      headline={pod
        ? `The pod ${pod} was deleted`
        : 'There are no pods now. New ones are followed as soon as they are created'}
      detail=""
    />
  {:else if hasNoEarlierRun}
    <Banner tone="done" headline="There is no previous run" detail="" />
  {:else if onlyContainer?.state === 'waiting'}
    <Banner
      tone="warning"
      headline="{onlyContainer.container} is not running{onlyContainer.reason && `: ${onlyContainer.reason}`}"
      detail=""
    />
  {:else if onlyContainer?.state === 'ended' && onlyContainer.reason}
    <Banner tone="done" headline="{onlyContainer.container} has ended: {onlyContainer.reason}" detail="" />
  {/if}
</div>

<style>
  .notes {
    flex: none;
    max-height: 45%;
    overflow: auto;
  }
</style>
