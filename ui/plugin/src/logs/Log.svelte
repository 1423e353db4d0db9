<script lang="ts">
  import { untrack } from 'svelte';
  import type { KubeObject, LogLine, LogSource } from '../api/index.js';
  import { count, number, stateOf } from '../shared/format.js';
  import { live } from '../shared/live.svelte.js';
  import { tally } from '../shared/states.js';
  import Strip from '../shared/Strip.svelte';
  import { containerNames, defaultContainer, unfinishedInit } from '../shared/fields.js';
  import { getHost } from '../shared/host.js';
  import { Feed } from './feed.svelte.js';
  import Line from './Line.svelte';
  import Lines from './Lines.svelte';
  import Notes from './Notes.svelte';
  import { shortPod, wordsOf } from './text.js';

  const SINCE = { 'Any time': 0, '1 minute': 60, '5 minutes': 300, '1 hour': 3600, '6 hours': 21_600, '1 day': 86_400 };
  /** With `pod`, it is the log of that one. */
  let { sources, title, pod }: { sources: LogSource[]; title: string; pod?: KubeObject } = $props();
  const host = getHost();
  /** Empty for all. */
  let container = $state(untrack(() => unfinishedInit(pod) ?? defaultContainer(pod) ?? ''));
  let [follow, previous, timestamps, wraps, asFields, isSaving] = $state([true, false, false, false, true, false]);
  let [filter, around, since, first, limit] = $state(['', 0, 0, 0, 40]);
  /** Every container's name that has been seen. */
  let seen = $state.raw<string[]>([]);
  let hasFields = $state(false);

  // Earlier lines are only hidden, since those of a pod that is gone could not be read again.
  const from = $derived(since ? Date.now() - since * 1000 : null);

  const feed = new Feed(
    () => sources,
    () => ({ container: container || null, previous }),
    () => ({ filter, around, from, limit, offset: follow ? null : first }),
  );
  const frame = $derived(feed.frame);
  // With other lines, there is no place to keep.
  $effect.pre(() => {
    void [container, previous, since];
    follow = true;
  });
  $effect.pre(() => {
    const fresh = (frame?.containers ?? []).map(({ container }) => container).filter((name) => !seen.includes(name));
    if (fresh.length) seen = [...new Set([...seen, ...fresh])];
    if (frame?.lines.some(({ fields }) => fields)) hasFields = true;
  });

  const names = $derived(pod ? containerNames(pod) : seen);
  const words = $derived(wordsOf(filter));
  const hasContexts = $derived(new Set(sources.map(({ context }) => context)).size > 1);
  // Other options would read the log anew, and these lines are the only ones left.
  const isAllThatIsLeft = $derived(!!frame?.kept && frame.sources.every(({ pods }) => !pods));
  const following = $derived(frame?.containers.filter(({ state }) => state === 'following').length ?? 0);
  const condition = $derived.by(() => {
    if (feed.failure) return { word: 'Failed', tone: 'bad' };
    const [gravest] = tally(
      frame?.sources
        .map(({ status }) => status)
        .filter(({ error }, _, all) => all.length < 2 || error?.code !== 'notFound') ?? [],
    );
    if (!gravest) return stateOf({ state: 'starting', error: null });
    if (gravest.tone !== 'good' || following) return gravest;
    const mayGoOn = !pod || frame?.containers.some(({ state }) => state === 'waiting' || state === 'opening');
    return { word: mayGoOn && !previous ? 'Waiting' : 'Ended', tone: 'done' };
  });
  const amount = $derived.by(() => {
    if (!frame) return '';
    const lines = `${frame.isTail || frame.dropped ? 'the last ' : ''}${count(frame.kept, 'line')}`;
    return [!pod && count(following, 'container'), filter || since ? `${number(frame.total)} of ${lines}` : lines]
      .filter(Boolean)
      .join(' · ');
  });

  export function statuses() {
    const error = feed.failure;
    if (error) return sources.map(({ context }) => ({ context, status: { state: 'stopped' as const, error } }));
    return frame?.sources.map(({ context, status }) => ({ context, status }));
  }

  function prefixOf(line: LogLine): string {
    const context = hasContexts && live.name(frame?.sources[line.source]?.context ?? '');
    return [context, !pod && shortPod(line.pod), !container && names.length > 1 && line.container]
      .filter(Boolean)
      .join(' ');
  }

  async function save() {
    isSaving = true;
    const saved = await feed.save([title, container].filter(Boolean).join('-'), timestamps).catch(host.fail);
    isSaving = false;
    if (!saved) return;
    const partial = ` ${count(saved.partial, 'container')} could not be read again, so only the kept lines are there.`;
    host.tell(`Saved ${count(saved.lines, 'line')} to ${saved.path}.${saved.partial ? partial : ''}`);
  }
</script>

<div class="tools bar wrap">
  <div class="search bar wrap">
    <select aria-label="Container" disabled={isAllThatIsLeft} bind:value={container}>
      {#if !pod || names.length > 1}<option value="">All containers</option>{/if}
      {#each names as name (name)}<option>{name}</option>{/each}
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
    <select aria-label="Since" title="How far back the log begins" bind:value={since}>
      {#each Object.entries(SINCE) as [name, seconds] (name)}<option value={seconds}>{name}</option>{/each}
    </select>
    {#if live.may('save_logs')}
      <button title="Writes the whole log to your downloads folder" disabled={isSaving || !frame?.kept} onclick={save}>
        {isSaving ? 'Saving…' : 'Save'}
      </button>
    {/if}
  </div>
  <div class="options bar wrap">
    <label><input type="checkbox" bind:checked={follow} />Follow</label>
    <label><input type="checkbox" bind:checked={wraps} />Wrap</label>
    <label><input type="checkbox" bind:checked={timestamps} />Times</label>
    <label><input type="checkbox" disabled={isAllThatIsLeft} bind:checked={previous} />Previous</label>
    {#if hasFields}<label title="Show JSON lines as fields">
        <input type="checkbox" bind:checked={asFields} />Fields
      </label>{/if}
    <span
      class="amount clip muted"
      title={frame?.dropped ? `${count(frame.dropped, 'older line')} dropped` : undefined}
    >
      {amount}
    </span>
    {#if frame?.unseen}<button class="link" onclick={() => (follow = true)}>
        {count(frame.unseen, 'newer line')}
      </button>{/if}
    <span class="state {condition.tone}">{condition.word}</span>
  </div>
</div>
{#if feed.failure}
  <Strip tone="bad" headline="This log cannot be shown" detail={feed.failure.message} />
{:else if frame}
  <Notes onresume={feed.resume} {frame} pod={pod?.metadata.name} />
{/if}
{#if (filter || since) && frame?.kept && !frame.total}<p class="tools muted">No line matches.</p>{/if}
<Lines {frame} {wraps} bind:follow onrange={(from, visible) => ([first, limit] = [from, visible])}>
  {#snippet line(line)}<Line {line} prefix={prefixOf(line)} {words} {timestamps} {wraps} {asFields} />{/snippet}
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
    /* Not by its content, or the rows would change under the pointer. */
    flex: 1 1 620px;
    gap: 0 var(--s3);
    min-width: 0;
  }
  .amount {
    flex: 1 1 90px;
    text-align: right;
  }
</style>
