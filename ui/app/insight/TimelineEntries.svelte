<!-- Lists the entries of a timeline, newest first. -->
<script lang="ts">
  import type { Moment, MomentKind } from 'tauri-plugin-kubetend-api';
  import { age, ContextName, now, number, timestamp } from 'tauri-plugin-kubetend-api/svelte';
  import Diff from '../change/Diff.svelte';
  import { getWorkspace } from '../state/workspace.svelte.js';

  const BADGES: Record<MomentKind, { label: string; tone: string }> = {
    warning: { label: 'Warning', tone: 'warning' },
    restart: { label: 'Restart', tone: 'bad' },
    rollout: { label: 'Rollout', tone: 'change' },
    seen: { label: 'Change', tone: 'change' },
    helm: { label: 'Helm', tone: 'change' },
    write: { label: 'Write', tone: 'muted' },
    gap: { label: '', tone: '' },
  };
  let {
    moments,
    omittedCount,
    hasContexts = false,
    expandsNewest = true,
  }: { moments: Moment[]; omittedCount: number; hasContexts?: boolean; expandsNewest?: boolean } = $props();
  const workspace = getWorkspace();
  const keyOf = ({ at, kind, target, text }: Moment) => JSON.stringify([at, kind, target, text]);
  const keyedMoments = $derived([...new Map(moments.map((moment) => [keyOf(moment) + moment.diff, moment]))]);
  const newestDiffKey = $derived(keyedMoments.find(([, { diff }]) => diff)?.[0]);
  const hasNamespaces = $derived(new Set(moments.flatMap(({ target }) => target.namespace || [])).size > 1);
  /** The diffs that the user has expanded or collapsed. By default only the newest is expanded. */
  let expandedByKey = $state<Record<string, boolean>>({});
</script>

<ol>
  {#each keyedMoments as [key, { at, kind, target, subject, text, diff }] (key)}
    {const isOpen = $derived(expandedByKey[key] ?? (expandsNewest && key === newestDiffKey))}
    <li class={{ gap: kind === 'gap' }}>
      <time class="muted" title={timestamp(at)}>{age(now() - at)}</time>
      <div class="grow">
        {#if kind !== 'gap'}
          <div class="bar">
            <span class="tag {BADGES[kind].tone}">{BADGES[kind].label}</span>
            <button
              class="link"
              data-stop
              disabled={!target.resource}
              onclick={(event) => workspace.tabFor(event).openLink(target)}
            >
              <span class="clip" title={subject}>{subject}</span>
            </button>
            <span class="grow clip muted">{hasNamespaces && target.namespace ? `in ${target.namespace}` : ''}</span>
            {#if hasContexts}<ContextName id={target.context} />{/if}
          </div>
        {/if}
        <p class={['prose', { muted: kind === 'gap' || kind === 'write' }]}>
          {#if kind === 'gap' && hasContexts}<ContextName id={target.context} />:
          {/if}{text}
        </p>
        {#if diff}
          <details
            open={isOpen}
            ontoggle={(event) => event.currentTarget.open !== isOpen && (expandedByKey[key] = event.currentTarget.open)}
          >
            <summary class="muted" data-stop>Diff</summary>
            {#if isOpen}<Diff {diff} />{/if}
          </details>
        {/if}
      </div>
    </li>
  {/each}
  {#if omittedCount}<li class="muted">{number(omittedCount)} earlier entries are not shown.</li>{/if}
</ol>

<style>
  li {
    display: flex;
    gap: var(--s2);
    padding: var(--s2) var(--s4);
    border-bottom: 1px solid var(--line);
  }
  .gap {
    padding-block: var(--s1);
    background: var(--surface);
    font-size: 0.92em;
  }
  time {
    flex: none;
    width: 44px;
  }
  .change {
    color: var(--blue);
  }
  .link {
    flex: 0 1 auto;
  }
  summary {
    cursor: pointer;
  }
</style>
