<!-- Lists the failing objects of all kinds in the tab's contexts and namespaces. -->
<script lang="ts">
  import type { Target, TroubleGroup } from 'tauri-plugin-kubetend-api';
  import { Banner, ContextName, count, live, number } from 'tauri-plugin-kubetend-api/svelte';
  import { capitalised } from '../lib/format.js';
  import ObjectName from '../dock/ObjectName.svelte';
  import { LiveInsight } from '../state/insight.svelte.js';
  import { kinds } from '../state/kinds.svelte.js';
  import { getTab } from '../state/tab.svelte.js';
  import { getWorkspace } from '../state/workspace.svelte.js';
  import { matchesFilter } from './filter.js';
  import InsightLayout from './InsightLayout.svelte';

  const tab = getTab();
  const workspace = getWorkspace();
  const { visit } = tab;
  const insight = new LiveInsight<'problems'>(() => ({ about: 'problems', sources: visit.sources }));
  const {
    groups = [],
    total = 0,
    checked = 0,
    unjudged = [],
    listed = [],
    listedAt,
    ruleErrors = [],
  } = $derived(insight.partialAnswer);
  const searchableTexts = ({ target, kind, troubles }: TroubleGroup) => [
    live.labelOf(target.context),
    target.namespace,
    target.name,
    kind,
    ...troubles.flatMap(({ cause, detail, pods }) => [cause, detail, ...pods]),
  ];
  const filteredGroups = $derived(groups.filter((group) => matchesFilter(visit.filter, searchableTexts(group))));
  // Rendering hundreds of problems at once costs tens of megabytes, so more are added as the user nears the end.
  const PAGE_SIZE = 30;
  let renderLimit = $state(PAGE_SIZE);
  const MAX_KIND_NAMES = 12;
  const kindNames = (resources: string[]) => {
    const names = resources.slice(0, MAX_KIND_NAMES).map(kinds.label).join(', ');
    return resources.length > MAX_KIND_NAMES ? `${names} and ${resources.length - MAX_KIND_NAMES} more` : names;
  };
  /** Returns the API group to show after a custom kind, which may have the same name as a built-in one. */
  const apiGroupSuffix = ({ resource }: Target) => {
    const group = resource.split('.').slice(1).join('.');
    return group.includes('.') && group !== 'networking.k8s.io' ? ` (${group})` : '';
  };

  function renderMoreWhenVisible(element: HTMLElement) {
    const observer = new IntersectionObserver((entries) => {
      if (entries.some((entry) => entry.isIntersecting)) renderLimit += PAGE_SIZE;
    });
    observer.observe(element);
    return () => observer.disconnect();
  }

  function openHistory(event: KeyboardEvent, target: Target) {
    if (event.key !== 'h' || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    tab.openLink(target, 'History');
  }

  /** The pane's page that best explains a pod's problem. */
  const detailPageFor = (cause: string) => (/^(exited|was OOM)/.test(cause) ? 'Logs' : 'Events');

  function emptyHeading(): string {
    if (groups.length) return 'Nothing matches';
    if (insight.isComplete) return 'No problems';
    return checked ? 'No problems in what can be seen' : 'Nothing can be seen';
  }
</script>

<InsightLayout {insight} total={total ? number(total) : ''}>
  {#if ruleErrors.length}<Banner
      tone="warning"
      headline="Some health rules cannot be used"
      detail={ruleErrors.join('\n')}
    />{/if}
  {#if filteredGroups.length}
    <ul>
      {#each filteredGroups.slice(0, renderLimit) as { target, kind, tone, readiness, troubles }, index (JSON.stringify(target))}
        <li {@attach index >= renderLimit - 5 && renderMoreWhenVisible}>
          <div class="bar">
            <span class="state {tone}">{tone === 'bad' ? 'Failing' : 'Warning'}</span>
            <button
              class="link name"
              data-stop
              title={target.name}
              onclick={(event) => workspace.tabFor(event).openLink(target)}
              onkeydown={(event) => openHistory(event, target)}
            >
              <ObjectName name={target.name} />
            </button>
            <span class="where grow clip muted">
              {[
                `${kind}${apiGroupSuffix(target)}${target.namespace && ` in ${target.namespace}`}`,
                readiness && `${readiness[0]} of ${readiness[1]} ready`,
              ]
                .filter(Boolean)
                .join(' · ')}
            </span>
            {#if visit.place.contexts.length > 1}<ContextName id={target.context} />{/if}
          </div>
          {#each troubles as { cause, detail, pods: [firstPod], count: podCount } (cause)}
            <div class="trouble">
              <p class="prose">
                {#if firstPod}<button
                    class="link"
                    onclick={(event) =>
                      workspace
                        .tabFor(event)
                        .openLink({ ...target, resource: 'pods', name: firstPod }, detailPageFor(cause))}
                  >
                    {firstPod}
                  </button>{` ${cause}${podCount > 1 ? `, like ${count(podCount - 1, 'more pod')}` : ''}`}{:else}{capitalised(
                    cause,
                  )}{/if}
              </p>
              {#if detail}<p class="prose muted">{detail}</p>{/if}
            </div>
          {/each}
        </li>
      {/each}
    </ul>
  {:else if !insight.isLoading && !insight.failure}
    <div class="empty">
      <h2>
        {emptyHeading()}
      </h2>
      {#if checked}<p>
          {capitalised(count(checked, 'object'))} looked at.{insight.isComplete && !listedAt
            ? ' This page is live.'
            : ''}
        </p>{/if}
    </div>
  {/if}
  {#if total > groups.length}<p class="note muted">These are the worst {groups.length} of {number(total)}.</p>{/if}
  {#if unjudged.length}<p class="note muted">
      Some objects of these kinds do not report their health: {kindNames(unjudged)}.
    </p>{/if}
  {#if listedAt}<p class="note muted">
      Listed every five minutes instead of watched, with the oldest result from {new Date(
        listedAt,
      ).toLocaleTimeString()}: {kindNames(listed)}.
    </p>{/if}
</InsightLayout>

<style>
  li {
    padding: var(--s2) var(--s4);
    border-bottom: 1px solid var(--line);
  }
  .state {
    width: 68px;
  }
  .name {
    flex: 0 1 auto;
    max-width: 45%;
    overflow: hidden;
    justify-content: flex-start;
    font-weight: 600;
  }
  .where + :global(.context-name) {
    flex: none;
    max-width: 25%;
  }
  .trouble {
    padding-left: 76px;
  }
  .trouble .link {
    max-width: 100%;
    overflow: hidden;
  }
  .note {
    padding: var(--s2) var(--s4);
  }
</style>
