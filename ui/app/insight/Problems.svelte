<script lang="ts">
  import type { Target, TroubleGroup } from 'tauri-plugin-kubetend-api';
  import ContextName from 'tauri-plugin-kubetend-api/parts/shared/ContextName.svelte';
  import { capitalised, count, number } from 'tauri-plugin-kubetend-api/parts/shared/format.js';
  import { live } from 'tauri-plugin-kubetend-api/parts/shared/live.svelte.js';
  import ObjectName from '../dock/ObjectName.svelte';
  import { Insight } from '../state/insight.svelte.js';
  import { kinds } from '../state/kinds.svelte.js';
  import { getTab } from '../state/tab.svelte.js';
  import { getWorkspace } from '../state/workspace.svelte.js';
  import { passes } from './filter.js';
  import Page from './Page.svelte';

  const [tab, workspace] = [getTab(), getWorkspace()];
  const { visit } = tab;
  const insight = new Insight<'problems'>(() => ({ about: 'problems', sources: visit.sources }));
  const { groups = [], total = 0, checked = 0, unjudged = [], skipped = [] } = $derived(insight.parts);
  const wordsOf = ({ target, kind, troubles }: TroubleGroup) => [
    live.name(target.context),
    target.namespace,
    target.name,
    kind,
    ...troubles.flatMap(({ cause, detail, pods }) => [cause, detail, ...pods]),
  ];
  const shown = $derived(groups.filter((group) => passes(visit.filter, wordsOf(group))));
  // Hundreds at once would cost the page tens of megabytes, so more are drawn as the end comes near.
  const AT_ONCE = 30;
  let drawn = $state(AT_ONCE);
  const named = (resources: string[]) => resources.map(kinds.label).join(', ');
  /** A custom kind may have the name of a built-in one. */
  const groupOf = ({ resource }: Target) => {
    const group = resource.split('.').slice(1).join('.');
    return group.includes('.') && group !== 'networking.k8s.io' ? ` (${group})` : '';
  };

  function drawMoreInSight(end: HTMLElement) {
    const observer = new IntersectionObserver((seen) => seen.some((it) => it.isIntersecting) && (drawn += AT_ONCE));
    observer.observe(end);
    return () => observer.disconnect();
  }

  function openHistory(event: KeyboardEvent, target: Target) {
    if (event.key !== 'h' || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    tab.follow(target, 'History');
  }
</script>

<Page {insight} total={total ? number(total) : ''}>
  {#if shown.length}
    <ul>
      {#each shown.slice(0, drawn) as { target, kind, tone, readiness, troubles }, at (JSON.stringify(target))}
        <li {@attach at >= drawn - 5 && drawMoreInSight}>
          <div class="bar">
            <span class="state {tone}">{tone === 'bad' ? 'Failing' : 'Warning'}</span>
            <button
              class="link name"
              data-stop
              title={target.name}
              onclick={(event) => workspace.tabFor(event).follow(target)}
              onkeydown={(event) => openHistory(event, target)}
            >
              <ObjectName name={target.name} />
            </button>
            <span class="where grow clip muted">
              {[
                `${kind}${groupOf(target)}${target.namespace && ` in ${target.namespace}`}`,
                readiness && `${readiness[0]} of ${readiness[1]} ready`,
              ]
                .filter(Boolean)
                .join(' · ')}
            </span>
            {#if visit.place.contexts.length > 1}<ContextName id={target.context} />{/if}
          </div>
          {#each troubles as { cause, detail, pods: [first], count: amount } (cause)}
            <div class="trouble">
              <p class="prose">
                {#if first}<button
                    class="link"
                    onclick={(event) =>
                      workspace
                        .tabFor(event)
                        .follow(
                          { ...target, resource: 'pods', name: first },
                          /^(exited|was OOM)/.test(cause) ? 'Logs' : 'Events',
                        )}
                  >
                    {first}
                  </button>{` ${cause}${amount > 1 ? `, like ${count(amount - 1, 'more pod')}` : ''}`}{:else}{capitalised(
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
        {groups.length
          ? 'Nothing matches'
          : insight.isWhole
            ? 'No problems'
            : checked
              ? 'No problems in what can be seen'
              : 'Nothing can be seen'}
      </h2>
      {#if checked}<p>
          {capitalised(count(checked, 'object'))} looked at.{insight.isWhole ? ' This page is live.' : ''}
        </p>{/if}
    </div>
  {/if}
  {#if total > groups.length}<p class="note muted">These are the worst {groups.length} of {number(total)}.</p>{/if}
  {#if unjudged.length}<p class="note muted">
      Not judged, as they do not say how they are doing: {named(unjudged)}.
    </p>{/if}
  {#if skipped.length}<p class="note muted">
      Not looked at, as there are too many kinds for this many contexts: {named(skipped)}.
    </p>{/if}
</Page>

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
