<!-- One object on the Problems page: its verdict, its causes, when it began and the last change before that. -->
<script lang="ts">
  import type { Target, TroubleGroup } from 'tauri-plugin-kubetend-api';
  import { age, ContextName, count, live, now, timestamp } from 'tauri-plugin-kubetend-api/svelte';
  import ObjectName from '../dock/ObjectName.svelte';
  import { requestChange } from '../gitops/actions.js';
  import { capitalised, headline, withoutOwnedFields } from '../lib/format.js';
  import { apiGroupOf, isCustom } from '../shell/kind-groups.js';
  import { verdictLabel } from '../lib/verdict.js';
  import { getTab } from '../state/tab.svelte.js';
  import { getWorkspace } from '../state/workspace.svelte.js';

  let { group }: { group: TroubleGroup } = $props();
  const { target, kind, verdict, tone, readiness, troubles, since, lastChange, endedAt, isPaused } = $derived(group);
  const tab = getTab();
  const workspace = getWorkspace();

  /** A custom kind may have the same name as a built-in one, so it is shown with its API group. */
  const kindName = $derived(isCustom(target.resource) ? `${kind} (${apiGroupOf(target.resource)})` : kind);
  const description = $derived(
    [
      target.namespace ? `${kindName} in ${target.namespace}` : kindName,
      !endedAt && readiness && `${readiness[0]} of ${readiness[1]} ready`,
    ]
      .filter(Boolean)
      .join(' · '),
  );

  /** Under a node, a pod's name has the form `namespace/name`. */
  function podTarget(pod: string): Target {
    const [name = '', namespace = target.namespace] = pod.split('/').reverse();
    return { ...target, resource: 'pods', namespace, name };
  }

  /** The pane's page that best explains a pod's problem. */
  const detailPageFor = (cause: string) => (/^(exited|was OOM|is restarted)/.test(cause) ? 'Logs' : 'Events');

  function openHistory(event: KeyboardEvent) {
    if (event.key !== 'h' || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    tab.openLink(target, 'History');
  }
</script>

<div class="bar">
  <span class="state {endedAt ? 'good' : tone}">{endedAt ? 'Recovered' : verdictLabel(verdict, tone)}</span>
  <button
    class="link name"
    data-stop
    title={target.name}
    onclick={(event) => workspace.tabFor(event).openLink(target)}
    onkeydown={openHistory}
  >
    <ObjectName name={target.name} />
  </button>
  <span class="grow clip muted">{description}</span>
  {#if endedAt}
    <time class="muted" title={timestamp(endedAt)}>
      {age(now() - endedAt)} ago{since ? `, after ${age(endedAt - since)}` : ''}
    </time>
  {:else if since}
    <time class="muted" title="Since {timestamp(since)}">for {age(now() - since)}</time>
  {/if}
  {#if tab.visit.place.contexts.length > 1}<span class="context"><ContextName id={target.context} /></span>{/if}
  {#if isPaused && !endedAt && live.isPermitted('preview_change')}
    <button class="small" aria-label="Resume {kind} {target.name}" onclick={() => requestChange('resume', target)}>
      Resume…
    </button>
  {/if}
</div>
{#each troubles as { cause, detail, pods: [firstPod, ...otherPods], count: podCount } (cause)}
  <div class={['trouble', { muted: endedAt }]}>
    <p class="prose">
      {#if firstPod && endedAt}{capitalised(count(podCount, 'pod'))}: {cause}{:else if firstPod}<button
          class="link"
          onclick={(event) => workspace.tabFor(event).openLink(podTarget(firstPod), detailPageFor(cause))}
        >
          {firstPod}
        </button>{` ${cause}${podCount > 1 ? ` (and ${count(podCount - 1, 'more pod')})` : ''}`}{:else}{headline(
          cause,
        )}{/if}
    </p>
    {#if target.resource === 'nodes' && !endedAt && otherPods.length}<p class="prose muted">
        {otherPods.join(', ')}{podCount > otherPods.length + 1 ? ', …' : ''}
      </p>{/if}
    {#if detail && !endedAt}<p class="prose muted">{detail}</p>{/if}
  </div>
{/each}
{#if lastChange && since}
  <p class="change prose muted" title={lastChange.text}>
    Last change, {since - lastChange.at < 1000 ? 'just' : age(since - lastChange.at)} before:
    <button class="link" onclick={(event) => workspace.tabFor(event).openLink(lastChange.target, 'History')}>
      {lastChange.subject}
    </button>
    · {withoutOwnedFields(lastChange.text)}
  </p>
{/if}

<style>
  .state {
    flex: none;
    width: 124px;
  }
  .name {
    flex: 0 1 auto;
    gap: 0;
    max-width: 45%;
    overflow: hidden;
    justify-content: flex-start;
    font-weight: 600;
  }
  time {
    flex: none;
  }
  .context {
    display: flex;
    flex: none;
    max-width: 25%;
  }
  .trouble,
  .change {
    padding-left: calc(124px + var(--s2));
  }
  :is(.trouble, .change) .link {
    max-width: 100%;
    overflow: hidden;
  }
</style>
