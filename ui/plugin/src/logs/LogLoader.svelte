<!--
  Shows the log of the sources, and follows their contexts through renames. For a single pod, it first waits for the
  Pod object, which lists the containers.
-->
<script lang="ts">
  import { untrack } from 'svelte';
  import type { LogSource } from '../api/index.js';
  import StatusBanner from '../shared/StatusBanner.svelte';
  import { live } from '../shared/live.svelte.js';
  import { watchObject } from '../shared/object.svelte.js';
  import { followRenames } from '../shared/renames.svelte.js';
  import { onValueChange } from '../shared/on-change.svelte.js';
  import { podOf, titleOf } from '../shared/sources.js';
  import type { SourceState } from '../shared/states.js';
  import type { TimeRange } from '../shared/time.svelte.js';
  import Banner from '../shared/Banner.svelte';
  import Log from './Log.svelte';

  interface Props {
    initialSources: LogSource[];
    range: TimeRange | null;
    onstatus: (statuses: SourceState[]) => void;
  }

  let { initialSources, range, onstatus }: Props = $props();
  const podId = untrack(() => podOf(initialSources));
  const currentId = followRenames();
  const sources = $derived(initialSources.map((source) => ({ ...source, context: currentId(source.context) })));
  const context = $derived(currentId(podId?.context ?? ''));
  const pod = podId && watchObject('log', 'pods', () => ({ ...podId, context }));
  // The detail pane shares the pod's watcher. If the user stopped only that, the log opens without the Pod object.
  const isPodUnwatched = $derived(pod?.watch.status.stopReason === 'user' && !live.isStopped(context));
  let log = $state<Log>();

  onValueChange(
    () => (log ? log.statuses() : pod && [{ context, status: pod.watch.status }]),
    (statuses) => onstatus(statuses),
  );
</script>

{#if !pod || pod.last() || isPodUnwatched}
  <Log bind:this={log} {sources} {range} title={titleOf(sources)} pod={pod?.last()} />
{:else if pod.watch.status.state === 'live'}
  <Banner tone="done" headline="The pod {podId?.name} was deleted" detail="" />
{:else}
  <StatusBanner {context} status={pod.watch.status} onresume={pod.watch.resume} />
{/if}
