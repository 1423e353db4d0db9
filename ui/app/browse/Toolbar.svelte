<!--
  The header that tables and insight pages share: history buttons, title, contexts, namespaces and the page's own
  controls.
-->
<script lang="ts">
  import type { Snippet } from 'svelte';
  import type { SourceStatus } from 'tauri-plugin-kubetend-api';
  import { count, Icon, live } from 'tauri-plugin-kubetend-api/svelte';
  import { shortcutLabel } from '../actions/keys.js';
  import { openLocalTerminal } from '../actions/streams.js';
  import LockButton from '../change/LockButton.svelte';
  import { shell } from '../state/shell.svelte.js';
  import { getTab } from '../state/tab.svelte.js';
  import { getWorkspace } from '../state/workspace.svelte.js';
  import ContextChips from './ContextChips.svelte';

  interface Props {
    sources: Pick<SourceStatus, 'context' | 'status'>[];
    afterTitle: Snippet;
    children: Snippet;
    below?: Snippet;
  }

  let { sources, afterTitle, children, below }: Props = $props();
  const workspace = getWorkspace();
  const tab = getTab();
  const { visit } = tab;
  const namespaceLabel = $derived.by(() => {
    const names = [...new Set(visit.sources.map(({ namespace }) => namespace))];
    if (names.length === 1) return names[0] ?? 'All namespaces';
    return visit.place.namespaces ? count(names.length, 'namespace') : 'Default namespaces';
  });
</script>

<header class={['stack', { guarded: tab.productionContexts.length }]}>
  <div class="bar">
    <div class="steps">
      <button class="quiet" aria-label="Back" disabled={!tab.canNavigate(-1)} onclick={() => tab.navigate(-1)}>
        <Icon name="back" />
      </button>
      <button class="quiet" aria-label="Forward" disabled={!tab.canNavigate(1)} onclick={() => tab.navigate(1)}>
        <Icon name="forward" />
      </button>
    </div>
    {#if tab.productionContexts.length}
      <span class="production" title={tab.productionContexts.map(live.labelOf).join(', ')}>
        {tab.productionContexts.length < visit.place.contexts.length
          ? `${tab.productionContexts.length} production`
          : 'Production'}
      </span>
    {/if}
    <h1 class="clip">{tab.title}</h1>
    {@render afterTitle()}
    <ContextChips {sources} />
    {#if live.isPermitted('open_local_terminal')}
      <button
        class="quiet"
        aria-label="Local terminal"
        title="A terminal whose kubectl uses this context ({shortcutLabel('!')})"
        data-terminal
        onclick={() => openLocalTerminal(workspace)}
      >
        <Icon name="prompt" />
      </button>
    {/if}
    <LockButton contexts={visit.place.contexts} />
  </div>
  <div class="bar">
    {#if visit.place.namespaced}
      <button
        class="namespaces"
        aria-haspopup="dialog"
        title="Namespaces ({shortcutLabel('n')})"
        onclick={() => (shell.dialog = 'namespaces')}
      >
        <span class="clip">{namespaceLabel}</span><Icon name="down" />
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
  /* The window is this narrow only when it is zoomed. */
  @media (width < 860px) {
    header > .bar {
      flex-wrap: wrap;
    }
    header :global(input) {
      flex-basis: 140px;
    }
  }
</style>
