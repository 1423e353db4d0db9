<!-- Warns about the sources that an insight could not read, and says why. It shows nothing while all are live. -->
<script lang="ts">
  import * as api from 'tauri-plugin-kubetend-api';
  import { Banner, count, live, StatusBanner } from 'tauri-plugin-kubetend-api/svelte';
  import MissingRuleLink from '../access/MissingRuleLink.svelte';
  import { shell } from '../state/shell.svelte.js';
  import type { InsightStatus } from '../state/insight.svelte.js';
  import { kinds } from '../state/kinds.svelte.js';
  import { notices } from '../state/notices.svelte.js';
  import { hasKindError } from './states.js';

  interface Props {
    insight: InsightStatus;
    /** Omits the contexts' banners, because something else on screen says that a context is not live. */
    hidesContextBanners?: boolean;
    onforget?: (context: string) => void;
  }

  const MAX_BANNERS = 3;
  let { insight, hidesContextBanners = false, onforget }: Props = $props();
  const unhealthySources = $derived(
    insight.sources.filter(
      ({ status }) => !status.login && (status.state === 'stopped' || status.error || status.staleSince),
    ),
  );
  const isStoppedWatcher = ({ context, status }: api.InsightSource) =>
    status.stopReason === 'user' && !live.isStopped(context);
  /** One source for each context that is failing as a whole. */
  const failingContexts = $derived.by(() => {
    const sources = unhealthySources.filter((source) => !hasKindError(source) && !isStoppedWatcher(source));
    return [...new Map(sources.map((source) => [source.context, source]))];
  });
  /** For each context, the kinds whose watchers the user has stopped. */
  const stoppedKinds = $derived.by(() => {
    const sources = unhealthySources.filter(isStoppedWatcher);
    return [...new Set(sources.map(({ context }) => context))].map((context) => {
      const labels = sources
        .filter((source) => source.context === context)
        .map(({ resource }) => kinds.label(resource));
      return { context, labels: [...new Set(labels)].join(', ') };
    });
  });
  /** One sentence for each context in which some kinds cannot be listed. */
  const kindErrors = $derived.by(() => {
    const sources = unhealthySources.filter(
      (source) => hasKindError(source) && source.status.error?.code !== 'unknownResource',
    );
    return [...new Set(sources.map(({ context }) => context))].map((context) => {
      const contextSources = sources.filter((source) => source.context === context);
      const forbidden = new Set(
        contextSources
          .filter(({ status }) => status.error?.code === 'forbidden')
          .map(({ resource }) => kinds.label(resource)),
      );
      const failed = contextSources.find(({ status }) => status.error?.code !== 'forbidden');
      const reasons = [
        forbidden.size && `you may not list ${[...forbidden].join(', ')}`,
        failed && `${failed.resource}: ${failed.status.error?.message}`,
      ];
      return `In ${live.labelOf(context)}, ${reasons.filter(Boolean).join('; ')}.`;
    });
  });
  const firstForbidden = $derived(unhealthySources.find(({ status }) => status.error?.code === 'forbidden'));
  const retry = (context: string) => api.restartContext(context).catch(notices.showError);
</script>

<div class="gaps">
  {#if insight.failure}<Banner tone="bad" headline="This page could not be loaded" detail={insight.failure} />{/if}
  {#each hidesContextBanners ? [] : failingContexts.slice(0, MAX_BANNERS) as [context, { status }] (context)}
    <StatusBanner
      {context}
      {status}
      onresume={() => insight.resume(context)}
      onretry={() => retry(context)}
      onforget={onforget && (() => onforget(context))}
    />
  {/each}
  {#if !hidesContextBanners && failingContexts.length > MAX_BANNERS}<Banner
      tone="warning"
      headline="{count(failingContexts.length - MAX_BANNERS, 'more context')} not live"
      detail=""
    />{/if}
  {#each stoppedKinds as { context, labels } (context)}
    <Banner tone="done" headline="You stopped watching {labels} in {live.labelOf(context)}" detail="">
      <button onclick={() => insight.resume(context)}>Resume</button>
    </Banner>
  {/each}
  {#if kindErrors.length}<Banner tone="done" headline="Some resources could not be read" detail={kindErrors.join('\n')}>
      {#if firstForbidden && shell.dialog !== 'access'}<MissingRuleLink
          context={firstForbidden.context}
          message={firstForbidden.status.error?.message ?? ''}
        />{/if}
    </Banner>{/if}
</div>

<style>
  .gaps {
    flex: none;
    max-height: 40%;
    overflow: auto;
  }
</style>
