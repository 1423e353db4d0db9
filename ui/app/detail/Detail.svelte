<!-- The detail pane of one object, with its Summary, Events, History, Usage, YAML and Logs pages. -->
<script lang="ts">
  import { Copy } from 'lucide';
  import { untrack } from 'svelte';
  import type { RowId } from 'tauri-plugin-kubetend-api';
  import {
    Banner,
    ContextName,
    Icon,
    live,
    State,
    StatusBanner,
    Tabs,
    watchObject,
  } from 'tauri-plugin-kubetend-api/svelte';
  import { shortcutLabel } from '../actions/keys.js';
  import Log from '../dock/Log.svelte';
  import { focus } from '../shell/focus.js';
  import { iconOf } from '../shell/kind-icons.js';
  import LucideIcon from '../shell/LucideIcon.svelte';
  import MaximiseButton from '../shell/MaximiseButton.svelte';
  import { LiveInsight } from '../state/insight.svelte.js';
  import { copyWithNotice } from '../state/notices.svelte.js';
  import { shell } from '../state/shell.svelte.js';
  import { getTab } from '../state/tab.svelte.js';
  import { getWorkspace } from '../state/workspace.svelte.js';
  import { CHARTED } from '../usage/resources.js';
  import CutName from './CutName.svelte';
  import Events from './Events.svelte';
  import { watchYaml } from './object-yaml.svelte.js';
  import Summary from './Summary.svelte';
  import Yaml from './Yaml.svelte';

  let { id }: { id: RowId } = $props();
  const tab = getTab();
  const { dock } = getWorkspace();
  const { context, namespace, name } = untrack(() => id);
  const { resource } = tab.place;
  const {
    watch,
    object: currentObject,
    last: lastObject,
  } = watchObject('details', resource, () => ({ context, namespace, name }));
  const object = $derived(currentObject());
  const hasCharts = CHARTED.includes(resource) && live.isPermitted('open_usage');
  const pages = [
    'Summary',
    'Events',
    'History',
    ...(hasCharts ? ['Usage'] : []),
    'YAML',
    ...(resource === 'pods' ? ['Logs'] : []),
  ];
  const page = $derived(pages.includes(tab.detailPage) ? tab.detailPage : 'Summary');
  const yamlText = watchYaml(watch, currentObject, () => page === 'YAML');
  const target = { context, resource, namespace, name };
  const isGone = $derived(!object && watch.status.state === 'live');
  /** The object, or its last known state if it was deleted. */
  const displayedObject = $derived(isGone ? lastObject() : object);
  // The summary is requested before the object has arrived, so that both come in one round trip.
  const needsSummary = $derived(page === 'Summary' && (!!displayedObject || watch.status.state !== 'stopped'));
  const insight = new LiveInsight<'summary'>(() => (needsSummary ? { about: 'summary', ...target } : null));

  function close() {
    tab.visit.opened = null;
    focus('table');
  }

  function openChangeMenu({ currentTarget }: { currentTarget: Element }) {
    shell.focusedRegion = 'pane';
    shell.openMenu('Change', 'changes', currentTarget);
  }

  function moveLogToDock() {
    tab.detailPage = 'Summary';
    shell.maximised = undefined;
    dock.showLogOf(resource, [{ context, namespace, name }]);
  }
</script>

<aside aria-label="Details of {name}">
  <header>
    <div class="bar">
      <span class="bar muted"><LucideIcon icon={iconOf(resource)} /></span>
      <h2 class="grow"><CutName {name} /></h2>
      <State status={watch.status} />
      <div class="buttons">
        <button
          class="quiet small"
          aria-label="Copy the name"
          title="Copy the name"
          onclick={() => copyWithNotice(name, name)}
        >
          <LucideIcon icon={Copy} />
        </button>
        <MaximiseButton part="pane" />
        <button class="quiet small" aria-label="Close details" onclick={close}><Icon name="close" /></button>
      </div>
    </div>
    <div class="place bar wrap muted">
      <ContextName id={context} /><span class="clip">
        {[namespace, displayedObject?.kind]
          .filter(Boolean)
          .map((part) => `/ ${part}`)
          .join(' ')}
      </span>
      {#if object && live.isPermitted('preview_change')}
        <button class="change quiet small" aria-haspopup="menu" onclick={openChangeMenu}>
          Change<Icon name="down" />
        </button>
      {/if}
    </div>
  </header>
  <div class="pages">
    <Tabs label="Details" tabs={pages} bind:current={() => page, (page) => (tab.detailPage = page)} />
    {#if page === 'Logs'}
      <button
        class="quiet small"
        aria-label="Keep in the dock"
        title="Keep it in the dock while you browse ({shortcutLabel('l')})"
        onclick={moveLogToDock}
      >
        <Icon name="dock" />
      </button>
    {/if}
  </div>
  {#if page !== 'Logs' || !lastObject()}<StatusBanner {context} status={watch.status} onresume={watch.resume} />{/if}
  {#if isGone && displayedObject && page !== 'Logs'}<Banner
      tone="warning"
      headline="This object was deleted"
      detail="This is its last known state."
    />{/if}
  <div class="page" role="tabpanel" aria-label={page}>
    {#if page === 'Logs' && lastObject()}
      <Log sources={[{ context, namespace, target: `pod/${name}` }]} />
    {:else if page === 'History' && (displayedObject || isGone)}
      {#await import('./History.svelte') then { default: History }}<History {target} />{/await}
    {:else if page === 'Usage'}
      {#await import('../usage/Usage.svelte') then { default: Usage }}<Usage {target} />{/await}
    {:else if !displayedObject}
      {#if isGone}
        <div class="empty">
          <h2>No object has this name</h2>
          <p>It appears here as soon as it is created.</p>
        </div>
      {/if}
    {:else if page === 'Summary'}
      <Summary {target} object={displayedObject} {insight} {isGone} />
    {:else if page === 'Events'}
      <Events {context} object={displayedObject} />
    {:else if yamlText() || !isGone}
      <Yaml yaml={yamlText() ?? ''} isSecret={resource === 'secrets'} />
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
  .pages > button {
    position: absolute;
    top: 6px;
    right: var(--s1);
  }
</style>
