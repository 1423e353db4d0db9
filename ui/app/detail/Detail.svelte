<script lang="ts">
  import { untrack } from 'svelte';
  import type { RowId } from 'tauri-plugin-kubetend-api';
  import ContextName from 'tauri-plugin-kubetend-api/parts/shared/ContextName.svelte';
  import Icon from 'tauri-plugin-kubetend-api/parts/shared/Icon.svelte';
  import { live } from 'tauri-plugin-kubetend-api/parts/shared/live.svelte.js';
  import State from 'tauri-plugin-kubetend-api/parts/shared/State.svelte';
  import Tabs from 'tauri-plugin-kubetend-api/parts/shared/Tabs.svelte';
  import Banner from 'tauri-plugin-kubetend-api/parts/shared/Banner.svelte';
  import Strip from 'tauri-plugin-kubetend-api/parts/shared/Strip.svelte';
  import Log from '../dock/Log.svelte';
  import { focus } from '../shell/focus.js';
  import Maximise from '../shell/Maximise.svelte';
  import { Insight } from '../state/insight.svelte.js';
  import { shell } from '../state/shell.svelte.js';
  import { getTab } from '../state/tab.svelte.js';
  import { getWorkspace } from '../state/workspace.svelte.js';
  import Events from './Events.svelte';
  import { watchObject } from 'tauri-plugin-kubetend-api/parts/shared/object.svelte.js';
  import { showObject } from './shown.svelte.js';
  import Summary from './Summary.svelte';
  import Yaml from './Yaml.svelte';

  let { id }: { id: RowId } = $props();
  const [tab, { dock }] = [getTab(), getWorkspace()];
  const { context, namespace, name } = untrack(() => id);
  const { resource } = tab.place;
  const { watch, object: current, last } = watchObject('details', resource, () => ({ context, namespace, name }));
  const object = $derived(current());
  const pages = ['Summary', 'Events', 'History', 'YAML', ...(resource === 'pods' ? ['Logs'] : [])];
  const page = $derived(pages.includes(tab.page) ? tab.page : 'Summary');
  const text = showObject(watch, current, () => page === 'YAML');
  const target = { context, resource, namespace, name };
  const isGone = $derived(!object && watch.status.state === 'live');
  const shown = $derived(isGone ? last() : object);
  // Asked for before the object is here, so that both come in one round trip.
  const isSummarised = $derived(page === 'Summary' && (!!shown || watch.status.state !== 'stopped'));
  const insight = new Insight<'summary'>(() => (isSummarised ? { about: 'summary', ...target } : null));

  function close() {
    tab.visit.opened = null;
    focus('table');
  }

  function openChanges({ currentTarget }: { currentTarget: Element }) {
    shell.region = 'pane';
    shell.openMenu('Change', 'changes', currentTarget);
  }

  function keepInDock() {
    [tab.page, shell.maximised] = ['Summary', undefined];
    dock.showLogOf(resource, [{ context, namespace, name }]);
  }
</script>

<aside aria-label="Details of {name}">
  <header>
    <div class="bar">
      <h2 class="grow" title={name}>{name}</h2>
      <State status={watch.status} />
      <div class="buttons">
        <Maximise part="pane" />
        <button class="quiet small" aria-label="Close details" onclick={close}><Icon name="close" /></button>
      </div>
    </div>
    <div class="place bar wrap muted">
      <ContextName id={context} /><span class="clip">
        {[namespace, shown?.kind]
          .filter(Boolean)
          .map((part) => `/ ${part}`)
          .join(' ')}
      </span>
      {#if object && live.may('preview_change')}
        <button class="change quiet small" aria-haspopup="menu" onclick={openChanges}>
          Change<Icon name="down" />
        </button>
      {/if}
    </div>
  </header>
  <div class="pages">
    <Tabs label="Details" tabs={pages} bind:current={() => page, (page) => (tab.page = page)} />
    {#if page === 'Logs'}
      <button
        class="quiet small"
        aria-label="Keep in the dock"
        title="Keep it in the dock while you browse (l)"
        onclick={keepInDock}
      >
        <Icon name="dock" />
      </button>
    {/if}
  </div>
  {#if page !== 'Logs' || !last()}<Banner {context} status={watch.status} onresume={watch.resume} />{/if}
  {#if isGone && shown && page !== 'Logs'}<Strip
      tone="warning"
      headline="This object is gone"
      detail="This is how it last was."
    />{/if}
  <div class="page" role="tabpanel" aria-label={page}>
    {#if page === 'Logs' && last()}
      <Log sources={[{ context, namespace, target: `pod/${name}` }]} />
    {:else if page === 'History' && (shown || isGone)}
      {#await import('./History.svelte') then { default: History }}<History {target} />{/await}
    {:else if !shown}
      {#if isGone}
        <div class="empty">
          <h2>There is no object of this name</h2>
          <p>It shows here as soon as one is made.</p>
        </div>
      {/if}
    {:else if page === 'Summary'}
      <Summary {target} object={shown} {insight} {isGone} />
    {:else if page === 'Events'}
      <Events {context} object={shown} />
    {:else if text() || !isGone}
      <Yaml yaml={text() ?? ''} isSecret={resource === 'secrets'} />
    {/if}
  </div>
</aside>

<style>
  aside {
    display: flex;
    flex: 1;
    flex-direction: column;
    min-width: 0;
    overflow: hidden;
  }
  header {
    padding: var(--s2) var(--s1) 0 var(--s4);
  }
  h2 {
    display: -webkit-box;
    -webkit-box-orient: vertical;
    -webkit-line-clamp: 3;
    line-clamp: 3;
    overflow: hidden;
    overflow-wrap: anywhere;
  }
  .buttons {
    display: flex;
  }
  .place {
    row-gap: 0;
  }
  header .clip {
    flex: 1 1 6ch;
  }
  button.change {
    margin-left: auto;
    color: var(--accent);
  }
  .pages {
    position: relative;
  }
  .pages :global([role='tab']) {
    padding-inline: 6px !important;
  }
  .pages > button {
    position: absolute;
    top: 6px;
    right: var(--s1);
  }
</style>
