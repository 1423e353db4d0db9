<script lang="ts">
  import type { Frame } from '$plugin/api/index.js';
  import ContextName from '$plugin/shared/ContextName.svelte';
  import { count, number } from '$plugin/shared/format.js';
  import Icon from '$plugin/shared/Icon.svelte';
  import State from '$plugin/shared/State.svelte';
  import { focus } from '../shell/keys.js';
  import { navigation, type Visit } from '../state/navigation.svelte.js';
  import { shell } from '../state/shell.svelte.js';

  let { visit, frame, title }: { visit: Visit; frame?: Frame; title: string } = $props();
  const sources = $derived(frame?.sources ?? []);
  const objects = $derived(sources.reduce((sum, source) => sum + source.objects, 0));
  const expected = $derived(sources.reduce((sum, source) => sum + (source.status.expected ?? source.objects), 0));
  const namespaces = $derived.by(() => {
    const names = [...new Set(visit.sources.map(({ namespace }) => namespace))];
    if (names.length === 1) return names[0] ?? 'All namespaces';
    return visit.place.namespaces ? count(names.length, 'namespace') : 'Default namespaces';
  });

  /** A context is live only if all its namespaces are. */
  function statusOf(context: string) {
    const own = sources.filter((source) => source.context === context).map(({ status }) => status);
    return own.find(({ state }) => state !== 'live') ?? own[0];
  }

  function onkeydown(event: KeyboardEvent & { currentTarget: HTMLInputElement }) {
    if (!['Enter', 'ArrowDown', 'Escape'].includes(event.key)) return;
    event.preventDefault();
    if (event.key === 'Escape') visit[event.currentTarget.name as 'filter' | 'selector'] = '';
    focus('table');
  }
</script>

<header class="stack">
  <div class="bar">
    <div class="steps">
      <button class="quiet" aria-label="Back" disabled={!navigation.can(-1)} onclick={() => navigation.step(-1)}>
        <Icon name="back" />
      </button>
      <button class="quiet" aria-label="Forward" disabled={!navigation.can(1)} onclick={() => navigation.step(1)}>
        <Icon name="forward" />
      </button>
    </div>
    <h1>{title}</h1>
    <span class="total muted">
      {#if expected > objects}{number(objects)} of {number(expected)} loaded{:else if frame && frame.total !== objects}{number(
          frame.total,
        )} of {number(objects)}{:else if objects}{number(objects)}{/if}
    </span>
    <ul class="contexts bar wrap" aria-label="Contexts in this view">
      {#each visit.place.contexts as id (id)}
        {const status = $derived(statusOf(id))}
        <li class="bar">
          <ContextName {id} />{#if status}<State {status} />{/if}
        </li>
      {/each}
    </ul>
  </div>
  <div class="bar">
    {#if visit.place.namespaced}
      <button
        class="namespaces"
        aria-haspopup="dialog"
        title="Namespaces (N)"
        onclick={() => (shell.dialog = 'namespaces')}
      >
        <span class="clip">{namespaces}</span><Icon name="down" />
      </button>
    {/if}
    <input
      class="filter"
      name="filter"
      type="search"
      data-focus="filter"
      aria-label="Filter"
      placeholder="Filter: word !without"
      spellcheck="false"
      bind:value={visit.filter}
      {onkeydown}
    />
    <input
      class="grow"
      name="selector"
      type="search"
      aria-label="Label selector"
      placeholder="Labels: app=web"
      spellcheck="false"
      aria-invalid={!!frame?.queryError}
      bind:value={visit.selector}
      {onkeydown}
    />
    <button
      aria-pressed={visit.problemsOnly}
      title="Only rows that are failing or not ready (P)"
      onclick={() => (visit.problemsOnly = !visit.problemsOnly)}
    >
      Problems
    </button>
    <button
      aria-pressed={visit.wide}
      title="The columns of kubectl's -o wide"
      onclick={() => (visit.wide = !visit.wide)}
    >
      Wide
    </button>
  </div>
  {#if frame?.queryError}<p class="prose bad" role="alert">{frame.queryError.message}</p>{/if}
  {#if expected > objects}<progress aria-label="Loading" max={expected} value={objects}></progress>{/if}
</header>

<style>
  header {
    position: relative;
    flex: none;
    padding: var(--s2) var(--s4) var(--s3);
    border-bottom: 1px solid var(--line);
  }
  .steps {
    display: flex;
    margin-left: calc(-1 * var(--s2));
  }
  h1,
  .total {
    white-space: nowrap;
  }
  .contexts {
    flex: 1;
    gap: var(--s1);
    justify-content: flex-end;
    min-width: 0;
    max-height: 56px;
    overflow: auto;
  }
  li {
    max-width: min(300px, 100%);
    padding: 2px var(--s2);
    border-radius: var(--radius);
    background: var(--surface);
  }
  .namespaces {
    max-width: 200px;
    padding-right: var(--s2);
  }
  .filter {
    flex: 1.5;
  }
  progress {
    position: absolute;
    inset: auto 0 -1px;
    width: 100%;
    height: 2px;
    appearance: none;
  }
  progress::-webkit-progress-bar {
    background: none;
  }
  progress::-webkit-progress-value {
    background: var(--accent);
  }
</style>
