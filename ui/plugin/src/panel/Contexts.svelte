<script lang="ts">
  import * as api from '../api/index.js';
  import { Action } from '../shared/action.svelte.js';
  import { now } from '../shared/clock.js';
  import ContextName from '../shared/ContextName.svelte';
  import { count } from '../shared/format.js';
  import Icon from '../shared/Icon.svelte';
  import { live } from '../shared/live.svelte.js';
  import Outcome from '../shared/Outcome.svelte';
  import VirtualList from '../shared/VirtualList.svelte';
  import ContextCard from './ContextCard.svelte';
  import DeleteDialog from './DeleteDialog.svelte';
  import ImportDialog from './ImportDialog.svelte';
  import { expiry, LOGIN_NAMES } from './login.js';
  import { getPanel } from './shared.svelte.js';

  const panel = getPanel();
  const action = new Action();
  let list = $state<VirtualList>();
  let search = $state('');
  let activeId = $state('');
  let ticks = $state.raw<string[]>([]);
  let deleting = $state.raw<string[]>();
  let importing = $state(false);

  const shown = $derived(live.search(search));
  const ticked = $derived(ticks.filter((id) => live.byId.has(id)));
  const activeIndex = $derived(
    Math.max(
      0,
      shown.findIndex(({ id }) => id === activeId),
    ),
  );
  const active = $derived(shown[activeIndex]);

  $effect(() => {
    const listening = api.on(
      'contexts-changed',
      ({ renamed }) => (activeId = renamed.find(({ from }) => from === activeId)?.to ?? activeId),
    );
    return () => void listening.then((stop) => stop());
  });

  const tick = (id: string) => (ticks = ticked.includes(id) ? ticked.filter((other) => other !== id) : [...ticked, id]);

  function onkeydown(event: KeyboardEvent) {
    activeId = shown[list?.move(event, activeIndex) ?? activeIndex]?.id ?? '';
    if (event.key === ' ' && active && live.may('edit')) {
      event.preventDefault();
      tick(active.id);
    }
  }
</script>

<div class="toolbar bar">
  <input
    class="grow"
    type="search"
    aria-label="Search contexts"
    placeholder="Search {count(live.contexts.length, 'context')}"
    bind:value={search}
  />
  {#if live.may('edit')}
    {#if ticked.length}<button class="bad" onclick={() => (deleting = ticked)}>Delete {ticked.length}…</button>{/if}
    <button onclick={() => (importing = true)}>Import…</button>
  {/if}
</div>

{#if active}
  <div class="split">
    <VirtualList
      bind:this={list}
      count={shown.length}
      rowHeight={48}
      role="listbox"
      aria-label="Contexts"
      aria-activedescendant="context-{activeIndex}"
      tabindex={0}
      {onkeydown}
    >
      {#snippet row(index)}
        {const context = $derived(shown[index])}
        {#if context}
          {const expires = $derived(expiry(context, now))}
          {const watchers = $derived(live.watchersOf(context.id).length)}
          <!-- svelte-ignore a11y_click_events_have_key_events, a11y_interactive_supports_focus (the list takes the keys) -->
          <div
            class={['context-row', { active: context === active }]}
            id="context-{index}"
            role="option"
            aria-selected={context === active}
            onclick={() => (activeId = context.id)}
          >
            {#if live.may('edit')}
              <input
                type="checkbox"
                tabindex="-1"
                aria-label="Select {context.name}"
                checked={ticked.includes(context.id)}
                onchange={() => tick(context.id)}
              />
            {/if}
            <div class="grow">
              <div class="bar">
                <ContextName id={context.id} />
                {#if context.mark.favourite}<span class="star on bar" role="img" aria-label="Favourite">
                    <Icon name="star" />
                  </span>{/if}
                {#if context.id === live.list.currentContext}<span class="tag muted">current</span>{/if}
              </div>
              <div class="about clip muted">
                {#if context.problem}
                  <span class="bad">{context.problem}</span>
                {:else}
                  {LOGIN_NAMES[context.login]}{#if expires}, <span class={expires.tone}>{expires.text}</span>{/if} · {context.source}
                {/if}
              </div>
            </div>
            {#if watchers}<span class="tag good">{count(watchers, 'watcher')}</span>{/if}
          </div>
        {/if}
      {/snippet}
    </VirtualList>
    {#key active.id}<ContextCard context={active} ondelete={() => (deleting = [active.id])} />{/key}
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

{#if panel.lastEdit}
  {const record = $derived(panel.lastEdit)}
  <div class="notice bar" role="status">
    <span class="clip">{record.summary}</span>
    <button class="small" disabled={action.busy} onclick={() => action.run(() => panel.undo(record))}>Undo</button>
    <Outcome {action} />
  </div>
{/if}
{#if deleting}<DeleteDialog contexts={deleting} onclose={() => (deleting = undefined)} />{/if}
{#if importing}<ImportDialog onclose={() => (importing = false)} />{/if}
