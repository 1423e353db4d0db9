<script lang="ts">
  import { ContextName, count, Icon, live } from 'tauri-plugin-kubetend-api/svelte';
  import { shortcutLabel } from '../actions/keys.js';
  import { openAppMenu } from '../actions/input.js';
  import { contextGroups } from '../state/saved.js';
  import { shell } from '../state/shell.svelte.js';
  import type { Tab } from '../state/tab.svelte.js';
  import { getWorkspace } from '../state/workspace.svelte.js';
  import TabStrip from './TabStrip.svelte';

  const workspace = getWorkspace();

  /** Describes what distinguishes a tab from others with the same kind and contexts. */
  function detailOf({ place, problemsOnly, filter, selector }: Tab['visit']): string {
    const namespaces = (place.namespaced && place.namespaces) || [];
    const namespaceText = namespaces.length > 2 ? count(namespaces.length, 'namespace') : namespaces.join(', ');
    return [namespaceText && `in ${namespaceText}`, problemsOnly && 'problems', filter && `/${filter}`, selector]
      .filter(Boolean)
      .join(' ');
  }

  /** Finds the group that has exactly these contexts. */
  const groupOf = (contexts: string[]) =>
    contextGroups().find(
      (group) => group.contexts.length === contexts.length && group.contexts.every((id) => contexts.includes(id)),
    );

  function nameOf({ title, place, visit }: Tab): string {
    if (!place.contexts.length) return 'the empty tab';
    const namespaces = place.namespaced && place.namespaces?.length ? ` in ${place.namespaces.join(', ')}` : '';
    const object = visit.opened ? `${visit.opened.name}, ` : '';
    return `${object}${title}${namespaces} of ${place.contexts.map(live.labelOf).join(', ')}`;
  }
</script>

<div class="tab-bar" data-region="table">
  <TabStrip
    label="Tabs"
    items={workspace.tabs}
    current={workspace.tab}
    {nameOf}
    onselect={(tab) => workspace.select(tab)}
    onclose={(tab) => workspace.close(tab)}
    onmove={(tab, index) => workspace.move(tab, index)}
    onmenu={(event) => shell.openMenu('Tabs', 'tabs', event)}
  >
    {#snippet item({ title, place: { contexts }, productionContexts, visit })}
      {#if contexts[0] === undefined}
        No context
      {:else}
        <span class="kind clip" style:min-width="{Math.min(title.length, 7)}ch">
          {title} <span class="detail">{detailOf(visit)}</span>
        </span>
        {#if contexts.length === 1}
          <ContextName id={contexts[0]} />
        {:else}
          <span class="context-name">
            <i class="swatch" data-colour={productionContexts.length ? 'red' : undefined}></i>
            <span class="clip">{groupOf(contexts)?.name ?? count(contexts.length, 'context')}</span>
          </span>
        {/if}
      {/if}
    {/snippet}
  </TabStrip>
  <button
    class="quiet small"
    aria-label="New tab"
    title="New tab ({shortcutLabel('Mod+t')})"
    onclick={() => workspace.open()}
  >
    <Icon name="add" />
  </button>
  <span class="grow"></span>
  <button class="quiet small" data-menu aria-label="Menu" aria-haspopup="menu" title="Menu (F10)" onclick={openAppMenu}>
    <Icon name="menu" />
  </button>
</div>

<style>
  .kind {
    flex: 0 1000 auto;
    max-width: 220px;
    font-weight: 500;
  }
  .detail {
    font-weight: 400;
  }
</style>
