<script lang="ts">
  import { untrack } from 'svelte';
  import type { KubeObject, LogLine, LogSource } from '../api/index.js';
  import { count, number, statusLabel } from '../shared/format.js';
  import { live } from '../shared/live.svelte.js';
  import { tally } from '../shared/states.js';
  import Banner from '../shared/Banner.svelte';
  import { containerNames, defaultContainer, unfinishedInit } from '../shared/fields.js';
  import { getHost } from '../shared/host.js';
  import { rangeLabel, type TimeRange } from '../shared/time.svelte.js';
  import ColumnBar from './ColumnBar.svelte';
  import { Columns } from './columns.svelte.js';
  import { LogStream } from './log-stream.svelte.js';
  import Line from './Line.svelte';
  import Lines from './Lines.svelte';
  import LogBanners from './LogBanners.svelte';
  import { shortPodName, highlightedWords } from './text.js';

  const SINCE_SECONDS = {
    'Any time': 0,
    '1 minute': 60,
    '5 minutes': 300,
    '1 hour': 3600,
    '6 hours': 21_600,
    '1 day': 86_400,
  };
  interface Props {
    sources: LogSource[];
    title: string;
    /** It replaces the choice under "Since". */
    range: TimeRange | null;
    /** Set if the log is that of a single pod. */
    pod?: KubeObject;
  }

  let { sources, title, range, pod }: Props = $props();
  const host = getHost();
  /** The chosen container, or `''` for all containers. */
  let container = $state(untrack(() => unfinishedInit(pod) ?? defaultContainer(pod) ?? ''));
  let follow = $state(true);
  let previous = $state(false);
  let timestamps = $state(false);
  let wraps = $state(false);
  let asFields = $state(true);
  let isSaving = $state(false);
  let filter = $state('');
  let around = $state(0);
  let sinceSeconds = $state(0);
  let firstVisible = $state(0);
  let limit = $state(40);
  /** The name of every container that any frame has listed. */
  let seenContainers = $state.raw<string[]>([]);
  let asColumns = $state(false);
  const columns = new Columns();
  const fields = $derived(asColumns ? columns.filters : []);
  const isFiltered = $derived(!!(filter || sinceSeconds || range || fields.length));

  // "Since" only hides earlier lines, because the lines of a deleted pod could not be read again.
  const from = $derived(sinceSeconds ? Date.now() - sinceSeconds * 1000 : null);

  // The whole log of several pods stays open while the user looks at one container or at the previous run. The lines
  // of its deleted pods could not be read again.
  const isWholeLogKept = untrack(() => !pod);
  const showsWholeLog = $derived(isWholeLogKept && !container && !previous);
  const query = () => {
    const contextNames = sources.map(({ context }) => live.labelOf(context));
    return { filter, fields, contextNames, around, from, ...range, limit, offset: follow ? null : firstVisible };
  };
  const wholeLog = new LogStream(
    () => sources,
    () => (isWholeLogKept ? {} : null),
    () => (showsWholeLog ? query() : { limit: 0 }),
  );
  const chosenLog = new LogStream(
    () => sources,
    () => (showsWholeLog ? null : { container: container || null, previous }),
    query,
  );
  const stream = $derived(showsWholeLog ? wholeLog : chosenLog);
  const frame = $derived(stream.frame);
  // These options select other lines, so the scroll position loses its meaning and the log follows the end again.
  $effect.pre(() => {
    void [container, previous, sinceSeconds, range?.from, range?.to];
    follow = true;
  });
  $effect.pre(() => {
    const newNames = (frame?.containers ?? [])
      .map(({ container }) => container)
      .filter((name) => !seenContainers.includes(name));
    if (newNames.length) seenContainers = [...new Set([...seenContainers, ...newNames])];
    columns.measure(frame?.lines ?? []);
  });

  const containerChoices = $derived(pod ? containerNames(pod) : seenContainers);
  const words = $derived(highlightedWords(filter));
  const spansContexts = $derived(new Set(sources.map(({ context }) => context)).size > 1);
  // When a single pod is gone, the kept lines are the only copy. Changing the container or "Previous" would discard them.
  const isOnlyCopy = $derived(!isWholeLogKept && !!frame?.kept && frame.sources.every(({ pods }) => !pods));
  const followedCount = $derived(frame?.containers.filter(({ state }) => state === 'following').length ?? 0);
  const overallState = $derived.by(() => {
    if (stream.failure) return { word: 'Failed', tone: 'bad' };
    const all = frame?.sources.map(({ status }) => status) ?? [];
    // Among several sources, one whose target does not exist is ignored.
    const relevant = all.length < 2 ? all : all.filter(({ error }) => error?.code !== 'notFound');
    const [worst] = tally(relevant);
    if (!worst) return statusLabel({ state: 'starting', error: null });
    if (worst.tone !== 'good' || followedCount) return worst;
    const mayContinue = !pod || frame?.containers.some(({ state }) => state === 'waiting' || state === 'opening');
    return { word: mayContinue && !previous ? 'Waiting' : 'Ended', tone: 'done' };
  });
  const countsText = $derived.by(() => {
    if (!frame) return '';
    const lines = `${frame.isTail || frame.dropped ? 'the last ' : ''}${count(frame.kept, 'line')}`;
    const containers = !pod && count(followedCount, 'container');
    const matches = isFiltered ? `${number(frame.total)} of ${lines}` : lines;
    return [containers, matches].filter(Boolean).join(' · ');
  });

  export function statuses() {
    const error = stream.failure;
    if (error) return sources.map(({ context }) => ({ context, status: { state: 'stopped' as const, error } }));
    return frame?.sources.map(({ context, status }) => ({ context, status }));
  }

  function prefixOf(line: LogLine): string {
    const context = spansContexts && live.labelOf(frame?.sources[line.source]?.context ?? '');
    const podName = !pod && shortPodName(line.pod);
    const containerName = !container && containerChoices.length > 1 && line.container;
    return [context, podName, containerName].filter(Boolean).join(' ');
  }

  function onrange(index: number, visible: number) {
    firstVisible = index;
    limit = visible;
  }

  async function save() {
    isSaving = true;
    const saved = await stream.save([title, container].filter(Boolean).join('-'), timestamps).catch(host.showError);
    isSaving = false;
    if (!saved) return;
    const partial = ` ${count(saved.partial, 'container')} could not be read again, so only the kept lines are there.`;
    host.showNotice(`Saved ${count(saved.lines, 'line')} to ${saved.path}.${saved.partial ? partial : ''}`);
  }
</script>

<div class="tools bar wrap">
  <div class="search bar wrap">
    <select aria-label="Container" disabled={isOnlyCopy} bind:value={container}>
      {#if !pod || containerChoices.length > 1}<option value="">All containers</option>{/if}
      {#each containerChoices as name (name)}<option>{name}</option>{/each}
    </select>
    <input
      class="grow"
      type="search"
      aria-label="Search the log"
      placeholder="Search: a|b !word"
      spellcheck="false"
      bind:value={filter}
    />
    {#if words.length}
      <select aria-label="Lines around a match" bind:value={around}>
        {#each [0, 2, 5, 20] as lines (lines)}<option value={lines}>± {lines}</option>{/each}
      </select>
    {/if}
    {#if range}<span class="tag warning">{rangeLabel(range)}</span>{:else}
      <select aria-label="Since" title="How far back the log begins" bind:value={sinceSeconds}>
        {#each Object.entries(SINCE_SECONDS) as [name, seconds] (name)}<option value={seconds}>{name}</option>{/each}
      </select>{/if}
    {#if live.isPermitted('save_logs')}
      <button title="Saves the whole log to your downloads folder" disabled={isSaving || !frame?.kept} onclick={save}>
        {isSaving ? 'Saving…' : 'Save'}
      </button>
    {/if}
  </div>
  <div class="options bar wrap">
    <label><input type="checkbox" bind:checked={follow} />Follow</label>
    <label><input type="checkbox" bind:checked={wraps} />Wrap</label>
    <label><input type="checkbox" bind:checked={timestamps} />Timestamps</label>
    <label><input type="checkbox" disabled={isOnlyCopy} bind:checked={previous} />Previous</label>
    {#if columns.names.length}<label title="Show JSON lines as fields">
        <input type="checkbox" bind:checked={asFields} />Fields
      </label>
      <label title="Show chosen fields of JSON lines as columns">
        <input type="checkbox" bind:checked={asColumns} />Columns
      </label>{/if}
    <span
      class="amount clip muted"
      title={frame?.dropped ? `${count(frame.dropped, 'older line')} dropped` : undefined}
    >
      {countsText}
    </span>
    {#if frame?.unseen}<button class="link" onclick={() => (follow = true)}>
        {count(frame.unseen, 'newer line')}
      </button>{/if}
    <span class="state {overallState.tone}">{overallState.word}</span>
  </div>
</div>
{#if asColumns}<ColumnBar {columns} />{/if}
{#if stream.failure}
  <Banner tone="bad" headline="This log cannot be shown" detail={stream.failure.message} />
{:else if frame}
  <LogBanners onresume={stream.resume} {frame} pod={pod?.metadata.name} />
{/if}
{#if isFiltered && frame?.kept && !frame.total}<p class="tools muted">
    No line matches{range ? ' in this range' : ''}.
  </p>{/if}
{#if range && (frame?.isTail || frame?.dropped)}
  <p class="tools muted">Only the newest lines were read, so the range may have more. Save writes the whole log.</p>
{/if}
<Lines {frame} {wraps} bind:follow {onrange}>
  {#snippet line(line)}<Line
      {line}
      prefix={prefixOf(line)}
      {words}
      {timestamps}
      {wraps}
      {asFields}
      columns={asColumns ? columns : undefined}
    />{/snippet}
</Lines>

<style>
  .tools.bar {
    gap: var(--s1) var(--s3);
    padding-block: var(--s1);
  }
  select {
    max-width: 30%;
  }
  .search {
    flex: 2 1 560px;
    gap: var(--s1);
    min-width: 0;
  }
  input[type='search'] {
    flex: 1 1 90px;
  }
  .options {
    /* The basis is fixed. If it depended on the content, the toolbar would rewrap under the pointer. */
    flex: 1 1 620px;
    gap: 0 var(--s3);
    min-width: 0;
  }
  .amount {
    flex: 1 1 90px;
    text-align: right;
  }
</style>
