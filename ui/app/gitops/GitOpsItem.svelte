<!-- One object on the GitOps page: its state, its source, what holds it up, and its actions. -->
<script lang="ts">
  import type { GitOpsRow } from 'tauri-plugin-kubetend-api';
  import { age, chordOf, ContextName, count, live, now, timestamp } from 'tauri-plugin-kubetend-api/svelte';
  import { requiresWritable } from '../actions/changes.js';
  import ObjectName from '../dock/ObjectName.svelte';
  import { toneOf } from '../lib/verdict.js';
  import { getTab } from '../state/tab.svelte.js';
  import { getWorkspace } from '../state/workspace.svelte.js';
  import { requestChange, VERBS, type GitOpsAction } from './actions.js';
  import { APPLICATIONS, describeOrigin, shortenHashes } from './resources.js';

  const KEYS: Record<string, GitOpsAction> = { r: 'sync', 'Shift+r': 'refresh', z: 'suspend', 'Shift+z': 'resume' };
  let { row }: { row: GitOpsRow } = $props();
  const { target, kind, verdict, status, origins, manages, waitsFor, suspendedSince } = $derived(row);
  const tab = getTab();
  const workspace = getWorkspace();

  const actions = $derived.by((): GitOpsAction[] => {
    if (!live.isPermitted('preview_change') || requiresWritable()) return [];
    if (status.mode === 'manual') return ['sync', 'refresh'];
    if (status.mode === 'automatic') return ['sync', 'refresh', 'suspend'];
    // Flux ignores a request while it is suspended.
    return target.resource === APPLICATIONS ? ['sync', 'refresh', 'resume'] : ['resume'];
  });
  const details = $derived(
    [
      status.revision && `Revision ${shortenHashes(status.revision)}`,
      manages !== null && count(manages, 'object'),
      status.mode === 'manual' && 'Manual sync',
      ...origins.map(describeOrigin),
    ]
      .filter(Boolean)
      .join(' · '),
  );

  function onkeydown(event: KeyboardEvent) {
    const action = KEYS[chordOf(event)];
    if (!action || !actions.includes(action)) return;
    event.preventDefault();
    requestChange(action, target);
  }
</script>

<li>
  <div class="bar">
    <span class="state {toneOf(verdict)}">{verdict}</span>
    <button
      class="link name"
      data-stop
      title={target.name}
      onclick={(event) => workspace.tabFor(event).openLink(target)}
      {onkeydown}
    >
      <ObjectName name={target.name} />
    </button>
    <span class="grow clip muted">{kind} in {target.namespace}</span>
    {#if tab.place.contexts.length > 1}<span class="context"><ContextName id={target.context} /></span>{/if}
    {#each actions as action (action)}
      <button
        class="small"
        aria-label="{VERBS[action]} {kind} {target.name}"
        onclick={() => requestChange(action, target)}
      >
        {VERBS[action]}
      </button>
    {/each}
  </div>
  <div class="details">
    <p class="clip muted" title={details}>
      <span class={['OutOfSync', 'Not ready'].includes(status.state) ? 'warning' : 'sync'}>{status.state}</span>
      {details && `· ${details}`}
    </p>
    {#if status.mode === 'suspended'}
      <p class="warning" title={suspendedSince ? `Since ${timestamp(suspendedSince)}` : undefined}>
        {status.pausedAt ? 'Paused with Kubetend' : 'Suspended'}
        {#if suspendedSince}for {status.pausedAt ? '' : 'at least'} {age(now() - suspendedSince)}{/if}
      </p>
    {/if}
    {#if waitsFor.length}
      <p class="bar wrap">
        Waits for
        {#each waitsFor as needed, index (index)}
          <button class="link" onclick={(event) => workspace.tabFor(event).openLink(needed)}>{needed.name}</button>
        {/each}
      </p>
    {/if}
    {#if status.error}<p class="error prose {verdict === 'Degraded' ? 'bad' : 'muted'}">{status.error}</p>{/if}
  </div>
</li>

<style>
  li {
    padding: var(--s2) var(--s4);
    border-bottom: 1px solid var(--line);
  }
  .state {
    flex: none;
    width: 104px;
  }
  .name {
    flex: 0 1 auto;
    gap: 0;
    justify-content: flex-start;
    max-width: 40%;
    overflow: hidden;
    font-weight: 600;
  }
  .context {
    display: flex;
    flex: none;
    max-width: 20%;
  }
  .details {
    padding-left: calc(104px + var(--s2));
  }
  .sync {
    color: var(--text);
  }
  .error {
    max-height: 6em;
    overflow: auto;
  }
</style>
