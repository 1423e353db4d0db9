<!-- What has happened, newest first. -->
<script lang="ts">
  import type { Moment, MomentKind } from 'tauri-plugin-kubetend-api';
  import { now } from 'tauri-plugin-kubetend-api/parts/shared/clock.js';
  import ContextName from 'tauri-plugin-kubetend-api/parts/shared/ContextName.svelte';
  import { age, number } from 'tauri-plugin-kubetend-api/parts/shared/format.js';
  import Diff from '../change/Diff.svelte';
  import { getWorkspace } from '../state/workspace.svelte.js';

  const KINDS: Record<MomentKind, [string, string]> = {
    warning: ['Warning', 'warning'],
    restart: ['Restart', 'bad'],
    rollout: ['Rollout', 'change'],
    seen: ['Seen', 'change'],
    helm: ['Helm', 'change'],
    write: ['Write', 'muted'],
    gap: ['', ''],
  };
  let { moments, more, hasContexts = false }: { moments: Moment[]; more: number; hasContexts?: boolean } = $props();
  const workspace = getWorkspace();
  const keyOf = ({ at, kind, target, text }: Moment) => JSON.stringify([at, kind, target, text]);
  const unique = $derived([...new Map(moments.map((moment) => [keyOf(moment) + moment.diff, moment]))]);
  const newestDiff = $derived(unique.find(([, { diff }]) => diff)?.[0]);
  const hasNamespaces = $derived(new Set(moments.flatMap(({ target }) => target.namespace || [])).size > 1);
  let opened = $state<Record<string, boolean>>({});
</script>

<ol>
  {#each unique as [key, { at, kind, target, subject, text, diff }] (key)}
    {const isOpen = $derived(opened[key] ?? key === newestDiff)}
    <li class={{ gap: kind === 'gap' }}>
      <time class="muted" title={new Date(at).toString()}>{age(now() - at)}</time>
      <div class="grow">
        {#if kind !== 'gap'}
          <div class="bar">
            <span class="tag {KINDS[kind][1]}">{KINDS[kind][0]}</span>
            <button
              class="link"
              data-stop
              disabled={!target.resource}
              onclick={(event) => workspace.tabFor(event).follow(target)}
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
            ontoggle={(event) => event.currentTarget.open !== isOpen && (opened[key] = event.currentTarget.open)}
          >
            <summary class="muted" data-stop>What changed</summary>
            {#if isOpen}<Diff {diff} />{/if}
          </details>
        {/if}
      </div>
    </li>
  {/each}
  {#if more}<li class="muted">{number(more)} earlier ones are left out.</li>{/if}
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
