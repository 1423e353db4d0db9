<!-- What an answer could not see, and why. Draws nothing while it sees all. -->
<script lang="ts">
  import * as api from 'tauri-plugin-kubetend-api';
  import { count } from 'tauri-plugin-kubetend-api/parts/shared/format.js';
  import Banner from 'tauri-plugin-kubetend-api/parts/shared/Banner.svelte';
  import Strip from 'tauri-plugin-kubetend-api/parts/shared/Strip.svelte';
  import { live } from 'tauri-plugin-kubetend-api/parts/shared/live.svelte.js';
  import type { Standing } from '../state/insight.svelte.js';
  import { kinds } from '../state/kinds.svelte.js';
  import { notices } from '../state/notices.svelte.js';
  import { isAboutOneKind } from './states.js';

  const MOST = 3;
  /** With `isQuiet`, something else on screen says that a context is not live. */
  let {
    insight,
    isQuiet = false,
    onforget,
  }: { insight: Standing; isQuiet?: boolean; onforget?: (context: string) => void } = $props();
  const troubled = $derived(
    insight.sources.filter(
      ({ status }) => !status.login && (status.state === 'stopped' || status.error || status.staleSince),
    ),
  );
  const isStoppedWatcher = ({ context, status }: api.InsightSource) =>
    status.stopReason === 'user' && !live.isStopped(context);
  const whole = $derived([
    ...new Map(troubled.filter((it) => !isAboutOneKind(it) && !isStoppedWatcher(it)).map((it) => [it.context, it])),
  ]);
  const stopped = $derived.by(() => {
    const sources = troubled.filter(isStoppedWatcher);
    return [...new Set(sources.map(({ context }) => context))].map((context) => {
      const labels = sources.filter((it) => it.context === context).map(({ resource }) => kinds.label(resource));
      return { context, labels: [...new Set(labels)].join(', ') };
    });
  });
  const parts = $derived.by(() => {
    const sources = troubled.filter((it) => isAboutOneKind(it) && it.status.error?.code !== 'unknownResource');
    return [...new Set(sources.map(({ context }) => context))].map((context) => {
      const own = sources.filter((it) => it.context === context);
      const forbidden = new Set(
        own.filter(({ status }) => status.error?.code === 'forbidden').map(({ resource }) => kinds.label(resource)),
      );
      const failed = own.find(({ status }) => status.error?.code !== 'forbidden');
      const why = [
        forbidden.size && `you may not list ${[...forbidden].join(', ')}`,
        failed && `${failed.resource}: ${failed.status.error?.message}`,
      ];
      return `In ${live.name(context)}, ${why.filter(Boolean).join('; ')}.`;
    });
  });
  const retry = (context: string) => api.restartContext(context).catch(notices.fail);
</script>

<div class="gaps">
  {#if insight.failure}<Strip tone="bad" headline="This cannot be shown" detail={insight.failure} />{/if}
  {#each isQuiet ? [] : whole.slice(0, MOST) as [context, { status }] (context)}
    <Banner
      {context}
      {status}
      onresume={() => insight.resume(context)}
      onretry={() => retry(context)}
      onforget={onforget && (() => onforget(context))}
    />
  {/each}
  {#if whole.length > MOST}<Strip
      tone="warning"
      headline="{count(whole.length - MOST, 'more context')} not live"
      detail=""
    />{/if}
  {#each stopped as { context, labels } (context)}
    <Strip tone="done" headline="You stopped watching {labels} in {live.name(context)}" detail="">
      <button onclick={() => insight.resume(context)}>Resume</button>
    </Strip>
  {/each}
  {#if parts.length}<Strip tone="done" headline="Not all of it can be seen" detail={parts.join('\n')} />{/if}
</div>

<style>
  .gaps {
    flex: none;
    max-height: 40%;
    overflow: auto;
  }
</style>
