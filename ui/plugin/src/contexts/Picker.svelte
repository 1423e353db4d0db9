<!-- Lists the contexts, with a search field if there are many. -->
<script lang="ts">
  import type { ContextInfo } from '../api/index.js';
  import ContextName from '../shared/ContextName.svelte';
  import { count } from '../shared/format.js';
  import Icon from '../shared/Icon.svelte';
  import { live } from '../shared/live.svelte.js';
  import Slot from '../shared/Slot.svelte';
  import VirtualList from '../shared/VirtualList.svelte';
  import { MAX_ROWS_WITHOUT_SEARCH, ROW_HEIGHT } from '../shared/picker.js';

  interface Props {
    chosen: string[];
    /** Whether the user can choose several contexts. */
    multiple: boolean;
    onchoose: (id: string, toggles: boolean, event: Event) => void;
    onmenu: (event: MouseEvent, id: string) => void;
    search: string;
  }

  /** Beside a longer label, the current context has kubectl's short mark. */
  const LONG_LABEL = 16;

  let { chosen, multiple, onchoose, onmenu, search = $bindable() }: Props = $props();
  let list = $state<VirtualList>();
  let searchField = $state<HTMLInputElement>();
  let activeIndex = $state<number>();
  const matches = $derived(live.search(search));

  function onkeydown(event: KeyboardEvent) {
    const inField = event.target instanceof HTMLInputElement;
    // Space types a space, until the arrow keys have moved to a context.
    const editsText = ['Home', 'End'].includes(event.key) || (event.key === ' ' && activeIndex === undefined);
    if (inField && editsText) return;
    // Typing in the list starts a search.
    const isTyping = /^[\w/]$/.test(event.key) && !event.ctrlKey && !event.metaKey && !event.altKey;
    if (!inField && searchField && isTyping) {
      event.stopPropagation();
      if (event.key === '/') event.preventDefault();
      searchField.focus();
      searchField.select();
      return;
    }
    if (event.key === 'Escape' && search) {
      event.preventDefault();
      search = '';
      activeIndex = undefined;
    }
    activeIndex = list?.move(event, activeIndex) ?? activeIndex;
    const context = matches[activeIndex ?? 0];
    if (!context || ![' ', 'Enter'].includes(event.key)) return;
    event.preventDefault();
    onchoose(context.id, multiple && (event.key === ' ' || event.shiftKey), event);
  }

  function choose(event: MouseEvent, { id }: ContextInfo) {
    const isOnCheckbox = event.target instanceof Element && event.target.matches('.checkbox');
    if (event.button < 2) onchoose(id, isOnCheckbox, event);
  }
</script>

{#if live.contexts.length > MAX_ROWS_WITHOUT_SEARCH || search}
  <input
    bind:this={searchField}
    type="search"
    aria-label="Search contexts"
    placeholder="Search {count(live.contexts.length, 'context')}"
    spellcheck="false"
    bind:value={search}
    oninput={() => (activeIndex = undefined)}
    {onkeydown}
  />
{/if}
<Slot name="above-list" />
<div class="list" part="list">
  {#if matches.length}
    <VirtualList
      bind:this={list}
      count={matches.length}
      rowHeight={ROW_HEIGHT}
      role="listbox"
      aria-label="Contexts"
      aria-multiselectable={multiple}
      active={activeIndex === undefined ? undefined : { index: activeIndex, id: `context-${activeIndex}` }}
      tabindex={0}
      {onkeydown}
    >
      {#snippet row(index)}
        {const context = $derived(matches[index])}
        {#if context}
          {const isChosen = $derived(chosen.includes(context.id))}
          <!-- svelte-ignore a11y_click_events_have_key_events, a11y_interactive_supports_focus (the list handles the keys) -->
          <div
            id="context-{index}"
            role="option"
            aria-selected={isChosen}
            class={{ active: index === activeIndex }}
            onclick={(event) => choose(event, context)}
            onauxclick={(event) => choose(event, context)}
            oncontextmenu={(event) => onmenu(event, context.id)}
          >
            <!-- An option must not contain a control. Space ticks it from the keyboard. -->
            {#if multiple}<span class={['checkbox', { checked: isChosen }]} data-name={context.label} aria-hidden="true"
              ></span>{/if}
            <span class="grow bar"><ContextName id={context.id} /></span>
            {#if context.mark.favourite}<span class="star bar warning" role="img" aria-label="Favourite">
                <Icon name="star" />
              </span>{/if}
            {#if context.problem}<span class="tag bad" title={context.problem}>problem</span>{/if}
            {#if context.id === live.list.currentContext}<span class="tag muted" title="kubectl's current-context">
                {live.labelOf(context.id).length > LONG_LABEL ? '*' : 'current'}
              </span>{/if}
          </div>
        {/if}
      {/snippet}
    </VirtualList>
  {:else}
    <p class="muted">{search ? 'No context matches.' : 'None yet.'}</p>
  {/if}
  <Slot name="over-list" />
</div>

<style>
  p {
    padding: var(--s1) var(--s2);
  }
  input[type='search'] {
    display: block;
    flex: none;
    width: calc(100% - 2 * var(--s2));
    margin: 0 var(--s2) var(--s1);
  }
  .list {
    position: relative;
    display: flex;
    flex-direction: column;
    flex: 1 1 auto;
    min-height: 30px;
    padding: 0 var(--s2) var(--s1);
  }
  .list :global(.virtual) {
    margin-right: calc(-1 * var(--s1));
  }
  [role='option'] {
    padding-right: var(--s1);
  }
  .grow.bar {
    flex: 1;
  }
  [aria-selected='true'] {
    background: var(--chosen);
  }
  input:focus-visible ~ .list .active,
  .list:focus-within .active {
    box-shadow: inset 0 0 0 1px var(--accent);
  }
  .star :global(.icon) {
    width: 12px;
    fill: currentColor;
  }
</style>
