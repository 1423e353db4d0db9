<!-- The top of a tab: where it is, in which contexts and namespaces, and the page's own controls. -->
<script lang="ts">
  import type { Snippet } from 'svelte';
  import type { SourceStatus } from 'tauri-plugin-kubetend-api';
  import { count } from 'tauri-plugin-kubetend-api/parts/shared/format.js';
  import Icon from 'tauri-plugin-kubetend-api/parts/shared/Icon.svelte';
  import { live } from 'tauri-plugin-kubetend-api/parts/shared/live.svelte.js';
  import LockButton from '../change/LockButton.svelte';
  import { shell } from '../state/shell.svelte.js';
  import { getTab } from '../state/tab.svelte.js';
  import Chips from './Chips.svelte';

  interface Props {
    sources: Pick<SourceStatus, 'context' | 'status'>[];
    /** Follows the title. */
    amount: Snippet;
    children: Snippet;
    below?: Snippet;
  }

  let { sources, amount, children, below }: Props = $props();
  const tab = getTab();
  const { visit } = tab;
  const namespaces = $derived.by(() => {
    const names = [...new Set(visit.sources.map(({ namespace }) => namespace))];
    if (names.length === 1) return names[0] ?? 'All namespaces';
    return visit.place.namespaces ? count(names.length, 'namespace') : 'Default namespaces';
  });
</script>

<header class={['stack', { guarded: tab.production.length }]}>
  <div class="bar">
    <div class="steps">
      <button class="quiet" aria-label="Back" disabled={!tab.can(-1)} onclick={() => tab.step(-1)}>
        <Icon name="back" />
      </button>
      <button class="quiet" aria-label="Forward" disabled={!tab.can(1)} onclick={() => tab.step(1)}>
        <Icon name="forward" />
      </button>
    </div>
    {#if tab.production.length}
      <span class="production" title={tab.production.map(live.name).join(', ')}>
        {tab.production.length < visit.place.contexts.length ? `${tab.production.length} production` : 'Production'}
      </span>
    {/if}
    <h1 class="clip">{tab.title}</h1>
    {@render amount()}
    <Chips {sources} />
    <LockButton contexts={visit.place.contexts} />
  </div>
  <div class="bar">
    {#if visit.place.namespaced}
      <button
        class="namespaces"
        aria-haspopup="dialog"
        title="Namespaces (n)"
        onclick={() => (shell.dialog = 'namespaces')}
      >
        <span class="clip">{namespaces}</span><Icon name="down" />
      </button>
    {/if}
    {@render children()}
  </div>
  {@render below?.()}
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
  .guarded {
    background: color-mix(in srgb, var(--bad) 7%, var(--bg));
    box-shadow: inset 0 3px #c42b2b;
  }
  .namespaces {
    max-width: 200px;
    padding-right: var(--s2);
  }
  /* Only with a zoom is the window this narrow. */
  @media (width < 860px) {
    header > .bar {
      flex-wrap: wrap;
    }
    header :global(input) {
      flex-basis: 140px;
    }
  }
</style>
