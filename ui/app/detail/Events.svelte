<script lang="ts">
  import type { KubeObject } from 'tauri-plugin-kubetend-api';
  import { age, now, StatusBanner, text, Watch } from 'tauri-plugin-kubetend-api/svelte';
  import { shell } from '../state/shell.svelte.js';
  import RangeNotice from '../time/RangeNotice.svelte';

  let { context, object }: { context: string; object: KubeObject } = $props();
  const watch = new Watch('events', () => {
    const { uid, name, namespace } = object.metadata;
    // A static pod's events use the uid that its kubelet knows, which the mirror pod has in this annotation.
    const staticPodUid = text(object.metadata, 'annotations', 'kubernetes.io/config.mirror').replace(/[^\w-]/g, '');
    // In a node's events, the kubelet writes the node's name in place of the uid.
    const fieldSelector =
      object.kind === 'Node'
        ? `involvedObject.kind=Node,involvedObject.name=${name}`
        : `involvedObject.uid=${staticPodUid || uid}`;
    return { context, resource: 'events', namespace, fieldSelector };
  });
  const timeOf = (event: unknown) =>
    Date.parse(
      text(event, 'series', 'lastObservedTime') ||
        text(event, 'lastTimestamp') ||
        text(event, 'eventTime') ||
        text(event, 'metadata', 'creationTimestamp'),
    );
  /** An event that has repeated spans the time from its first to its last occurrence. */
  function isInRange({ object: event }: { object?: unknown }): boolean {
    const first = Date.parse(text(event, 'firstTimestamp') || text(event, 'eventTime')) || timeOf(event);
    return !shell.timeRange || (first <= shell.timeRange.to && timeOf(event) >= shell.timeRange.from);
  }
  const events = $derived(watch.items.filter(isInRange).toSorted((a, b) => timeOf(b.object) - timeOf(a.object)));
</script>

<StatusBanner {context} part="events" status={watch.status} onresume={watch.resume} />
<RangeNotice />
{#if events.length}
  <!-- svelte-ignore a11y_no_noninteractive_tabindex (it scrolls by keyboard) -->
  <ol class="sheet stack" tabindex="0">
    {#each events as { key, object: event } (key)}
      {const occurrences = $derived(Number(text(event, 'count') || text(event, 'series', 'count')))}
      <li>
        <div class="bar">
          <strong class="clip">{text(event, 'reason')}</strong>
          <span class="tag {text(event, 'type') === 'Warning' ? 'warning' : 'muted'}">{text(event, 'type')}</span>
          <span class="grow"></span>
          <span class="muted">
            {occurrences > 1 ? `${occurrences} times, last ` : ''}{age(now() - timeOf(event))} ago
          </span>
        </div>
        <p class="prose">{text(event, 'message')}</p>
      </li>
    {/each}
  </ol>
{:else if watch.status.state === 'live'}
  <div class="empty">
    <h2>{shell.timeRange ? 'No events of this range are stored' : 'No recent events'}</h2>
    <p>A cluster keeps events for about an hour.{shell.timeRange ? '' : ' New ones appear here as they happen.'}</p>
  </div>
{/if}
