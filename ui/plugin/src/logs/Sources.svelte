<!-- The log of these sources, through renames. That of one pod waits until it is known which containers it has. -->
<script lang="ts">
  import { untrack } from 'svelte';
  import type { LogSource } from '../api/index.js';
  import Banner from '../shared/Banner.svelte';
  import { live } from '../shared/live.svelte.js';
  import { watchObject } from '../shared/object.svelte.js';
  import { followRenames } from '../shared/renames.svelte.js';
  import { report } from '../shared/report.svelte.js';
  import { podOf, titleOf } from '../shared/sources.js';
  import type { SourceState } from '../shared/states.js';
  import Strip from '../shared/Strip.svelte';
  import Log from './Log.svelte';

  let { first, onstatus }: { first: LogSource[]; onstatus: (statuses: SourceState[]) => void } = $props();
  const [id, renamed] = [untrack(() => podOf(first)), followRenames()];
  const sources = $derived(first.map((source) => ({ ...source, context: renamed(source.context) })));
  const context = $derived(renamed(id?.context ?? ''));
  const pod = id && watchObject('log', 'pods', () => ({ ...id, context }));
  // A pane shares the pod's watcher. If only that was stopped, the log goes on without knowing the containers.
  const isPodUnwatched = $derived(pod?.watch.status.stopReason === 'user' && !live.isStopped(context));
  let log = $state<Log>();

  report(
    () => (log ? log.statuses() : pod && [{ context, status: pod.watch.status }]),
    (statuses) => onstatus(statuses),
  );
</script>

{#if !pod || pod.last() || isPodUnwatched}
  <Log bind:this={log} {sources} title={titleOf(sources)} pod={pod?.last()} />
{:else if pod.watch.status.state === 'live'}
  <Strip tone="done" headline="The pod {id?.name} is gone" detail="" />
{:else}
  <Banner {context} status={pod.watch.status} onresume={pod.watch.resume} />
{/if}
