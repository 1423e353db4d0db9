<!-- The contexts, with a search once they are many. -->
<script lang="ts">
  import type { ContextInfo } from '../api/index.js';
  import ContextName from '../shared/ContextName.svelte';
  import { count } from '../shared/format.js';
  import Icon from '../shared/Icon.svelte';
  import { live } from '../shared/live.svelte.js';
  import Slot from '../shared/Slot.svelte';
  import VirtualList from '../shared/VirtualList.svelte';
  import { MOST_ROWS, ROW } from '../shared/picker.js';

  interface Props {
    chosen: string[];
    /** Whether several can be ticked. */
    multiple: boolean;
    onchoose: (id: string, toggles: boolean, event: Event) => void;
    onmenu: (event: MouseEvent, id: string) => void;
    search: string;
  }

  let { chosen, multiple, onchoose, onmenu, search = $bindable() }: Props = $props();
  let list = $state<VirtualList>();
  let field = $state<HTMLInputElement>();
  let active = $state<number>();
  const shown = $derived(live.search(search));

  function onkeydown(event: KeyboardEvent) {
    const inField = event.target instanceof HTMLInputElement;
    // A space is text, until the arrows have gone to a context.
    if (inField && (['Home', 'End'].includes(event.key) || (event.key === ' ' && active === undefined))) return;
    // Typing in the list is a search.
    if (!inField && field && /^[\w/]$/.test(event.key) && !event.ctrlKey && !event.metaKey && !event.altKey) {
      event.stopPropagation();
      if (event.key === '/') event.preventDefault();
      field.focus();
      return field.select();
    }
    if (event.key === 'Escape' && search) {
      event.preventDefault();
      [search, active] = ['', undefined];
    }
    active = list?.move(event, active) ?? active;
    const context = shown[active ?? 0];
    if (!context || ![' ', 'Enter'].includes(event.key)) return;
    event.preventDefault();
    onchoose(context.id, multiple && (event.key === ' ' || event.shiftKey), event);
  }

  function choose(event: MouseEvent, { id }: ContextInfo) {
    if (event.button < 2 && !(event.target instanceof HTMLInputElement)) onchoose(id, false, event);
  }
</script>

{#if live.contexts.length > MOST_ROWS || search}
  <input
    bind:this={field}
    type="search"
    aria-label="Search contexts"
    placeholder="Search {count(live.contexts.length, 'context')}"
    spellcheck="false"
    bind:value={search}
    oninput={() => (active = undefined)}
    {onkeydown}
  />
{/if}
<Slot name="above-list" />
<div class="list" part="list">
  {#if shown.length}
    <VirtualList
      bind:this={list}
      count={shown.length}
      rowHeight={ROW}
      role="listbox"
      aria-label="Contexts"
      aria-multiselectable={multiple}
      aria-activedescendant={active === undefined ? undefined : `context-${active}`}
      tabindex={0}
      {onkeydown}
    >
      {#snippet row(index)}
        {const context = $derived(shown[index])}
        {#if context}
          {const ticked = $derived(chosen.includes(context.id))}
          <!-- svelte-ignore a11y_click_events_have_key_events, a11y_interactive_supports_focus (the list takes the keys) -->
          <div
            id="context-{index}"
            role="option"
            aria-selected={ticked}
            class={{ active: index === active }}
            onclick={(event) => choose(event, context)}
            onauxclick={(event) => choose(event, context)}
            oncontextmenu={(event) => onmenu(event, context.id)}
          >
            {#if multiple}<input
                type="checkbox"
                tabindex="-1"
                aria-label="Include {context.label}"
                checked={ticked}
                onchange={(event) => {
                  // It shows the choice, which the element's host may not let change.
                  event.currentTarget.checked = ticked;
                  onchoose(context.id, true, event);
                }}
              />{/if}
            <span class="grow bar"><ContextName id={context.id} /></span>
            {#if context.mark.favourite}<span class="star bar warning" role="img" aria-label="Favourite">
                <Icon name="star" />
              </span>{/if}
            {#if context.problem}<span class="tag bad" title={context.problem}>problem</span>{/if}
            {#if context.id === live.list.currentContext}<span class="tag muted" title="The shell's current-context">
                current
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
