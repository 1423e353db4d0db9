<script lang="ts">
  import * as api from '../api/index.js';
  import { now } from '../shared/clock.js';
  import ContextName from '../shared/ContextName.svelte';
  import { count } from '../shared/format.js';
  import Icon from '../shared/Icon.svelte';
  import { toggled } from '../shared/lists.js';
  import { live } from '../shared/live.svelte.js';
  import VirtualList from '../shared/VirtualList.svelte';
  import CleanUpDialog from './CleanUpDialog.svelte';
  import ContextCard from './ContextCard.svelte';
  import DeleteDialog from './DeleteDialog.svelte';
  import ImportDialog from './ImportDialog.svelte';
  import LastEdit from './LastEdit.svelte';
  import { expiry, LOGIN_NAMES } from './login.js';
  import { getPanel } from './panel-state.svelte.js';
  import ContextTags from './ContextTags.svelte';

  const panel = getPanel();
  let list = $state<VirtualList>();
  let search = $state('');
  /**
   * The context whose card is shown. Only the user changes it, so that a click never acts on another context that has
   * moved into its place.
   */
  let activeId = $state<string>();
  let selection = $state.raw<string[]>([]);
  let deleting = $state.raw<string[]>();
  let dialog = $state<'import' | 'clean up'>();

  const matches = $derived(live.search(search));
  const selectedIds = $derived(selection.filter((id) => live.byId.has(id)));
  const active = $derived(activeId === undefined ? undefined : live.byId.get(activeId));
  const activeIndex = $derived(active && matches.includes(active) ? matches.indexOf(active) : undefined);

  $effect.pre(() => {
    const initialId = panel.host.getAttribute('initial-context');
    activeId ??= (matches.find(({ id }) => id === initialId) ?? matches[0])?.id;
  });

  $effect(() => {
    const listening = api.on('contexts-changed', ({ renamed }) => {
      const currentId = (id: string) => renamed.find(({ from }) => from === id)?.to ?? id;
      activeId = activeId && currentId(activeId);
      selection = selection.map(currentId);
      deleting = deleting?.map(currentId);
    });
    return () => void listening.then((stop) => stop());
  });

  function setSearch(words: string) {
    search = words;
    if (activeIndex === undefined) activeId = matches[0]?.id ?? activeId;
  }

  function onkeydown(event: KeyboardEvent) {
    const movedTo = list?.move(event, activeIndex);
    activeId = matches[movedTo ?? -1]?.id ?? activeId;
    if (event.key === ' ' && active && live.isPermitted('edit')) {
      event.preventDefault();
      selection = toggled(selectedIds, active.id);
    }
  }
</script>

<div class="toolbar bar">
  <input
    class="grow"
    type="search"
    aria-label="Search contexts"
    placeholder="Search {count(live.contexts.length, 'context')}"
    bind:value={() => search, setSearch}
  />
  {#if live.isPermitted('edit')}
    {#if selectedIds.length}<button class="bad" onclick={() => (deleting = selectedIds)}>
        Delete {selectedIds.length}…
      </button>{/if}
    {#if live.contexts.length && live.isPermitted('list_defunct')}<button onclick={() => (dialog = 'clean up')}>
        Clean up…
      </button>{/if}
    <button onclick={() => (dialog = 'import')}>Import…</button>
  {/if}
</div>

{#if matches.length}
  <div class="split">
    <VirtualList
      bind:this={list}
      count={matches.length}
      rowHeight={48}
      role="listbox"
      aria-label="Contexts"
      active={activeIndex === undefined ? undefined : { index: activeIndex, id: `context-${activeIndex}` }}
      tabindex={0}
      {onkeydown}
    >
      {#snippet row(index)}
        {const context = $derived(matches[index])}
        {#if context}
          {const expires = $derived(expiry(context, now))}
          {const watcherCount = $derived(live.watchersOf(context.id).length)}
          <!-- svelte-ignore a11y_click_events_have_key_events, a11y_interactive_supports_focus (the list handles the keys) -->
          <div
            class={['context-row', { active: context === active }]}
            id="context-{index}"
            role="option"
            aria-selected={context === active}
            aria-checked={selectedIds.includes(context.id)}
            onclick={() => (activeId = context.id)}
          >
            {#if live.isPermitted('edit')}
              <!-- An option must not contain a control. Space selects it from the keyboard. -->
              <span
                class={['checkbox', { checked: selectedIds.includes(context.id) }]}
                data-name={context.label}
                aria-hidden="true"
                onclick={() => (selection = toggled(selectedIds, context.id))}
              ></span>
            {/if}
            <div class="grow">
              <div class="bar">
                <ContextName id={context.id} />
                {#if context.mark.favourite}<span class="star on bar" role="img" aria-label="Favourite">
                    <Icon name="star" />
                  </span>{/if}
              </div>
              <div class="about bar">
                <ContextTags id={context.id} />
                <span class="grow clip muted">
                  {#if context.problem}
                    <span class="bad">{context.problem}</span>
                  {:else}
                    {LOGIN_NAMES[context.login]}{#if expires}, <span class={expires.tone}>{expires.text}</span>{/if} · {context.source}
                  {/if}
                </span>
                {#if watcherCount}<span class="tag good">{count(watcherCount, 'watcher')}</span>{/if}
              </div>
            </div>
          </div>
        {/if}
      {/snippet}
    </VirtualList>
    {#if active}
      {#key active.id}<ContextCard context={active} ondelete={() => (deleting = [active.id])} />{/key}
    {:else}
      <div class="card empty"><p>Choose a context to see it here.</p></div>
    {/if}
  </div>
{:else}
  <div class="empty">
    <h2>{search ? 'No context matches' : 'No contexts'}</h2>
    <p>
      {search
        ? 'Try other words.'
        : 'Sources shows which files are followed. A context appears here as soon as one of them has it.'}
    </p>
  </div>
{/if}

{#if panel.lastEdit}{#key panel.lastEdit}<LastEdit {...panel.lastEdit} />{/key}{/if}
{#if deleting}<DeleteDialog contexts={deleting} onclose={() => (deleting = undefined)} />{/if}
{#if dialog === 'import'}
  <ImportDialog onclose={() => (dialog = undefined)} />
{:else if dialog === 'clean up'}
  <CleanUpDialog onclose={() => (dialog = undefined)} />
{/if}
