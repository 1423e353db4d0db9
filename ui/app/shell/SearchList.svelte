<!-- A search field above a list of choices. The palette and the namespace picker use it. -->
<script lang="ts" generics="Item">
  import type { Snippet } from 'svelte';
  import { on } from 'svelte/events';
  import { VirtualList } from 'tauri-plugin-kubetend-api/svelte';

  interface Props {
    label: string;
    search: string;
    items: Item[];
    item: Snippet<[Item]>;
    /** Returns undefined for an item that cannot be ticked. */
    isChecked?: (item: Item) => boolean | undefined;
    /** `isToggle` is true for Shift-Enter, Shift-click or a click on a checkbox. */
    onchoose: (item: Item, isToggle: boolean, event: MouseEvent | KeyboardEvent) => void;
  }

  const ROW_HEIGHT = 30;
  const MAX_VISIBLE_ROWS = 10;
  let { label, search = $bindable(), items, item, isChecked, onchoose }: Props = $props();
  let list = $state<VirtualList>();
  let requestedIndex = $state(0);
  const activeIndex = $derived(Math.min(requestedIndex, items.length - 1));

  /** Returns the focus to the field after any click in its dialog, so that the user can keep typing. */
  const keepFocus = (field: HTMLElement) => on(field.closest('dialog') ?? field, 'click', () => field.focus());

  const isOnCheckbox = ({ target }: Event) => target instanceof Element && target.matches('.checkbox');

  function oninput() {
    requestedIndex = 0;
    list?.reveal(0);
  }

  function onkeydown(event: KeyboardEvent) {
    if (!['Home', 'End'].includes(event.key)) requestedIndex = list?.move(event, activeIndex) ?? activeIndex;
    const chosen = items[activeIndex];
    if (event.key !== 'Enter' || chosen === undefined) return;
    event.preventDefault();
    onchoose(chosen, event.shiftKey, event);
  }
</script>

<div class="stack">
  <input
    role="combobox"
    aria-label={label}
    aria-expanded={items.length > 0}
    aria-controls="choices"
    aria-activedescendant={items.length ? `choice-${activeIndex}` : undefined}
    placeholder={label}
    spellcheck="false"
    bind:value={search}
    {oninput}
    {onkeydown}
    {@attach keepFocus}
  />
  <div class="stack" style:height="min({Math.min(MAX_VISIBLE_ROWS, items.length || 1) * ROW_HEIGHT}px, 80vh - 130px)">
    {#if items.length}
      <VirtualList
        bind:this={list}
        id="choices"
        role="listbox"
        aria-label={label}
        count={items.length}
        rowHeight={ROW_HEIGHT}
      >
        {#snippet row(index)}
          {const entry = $derived(items[index])}
          {#if entry !== undefined}
            <!-- svelte-ignore a11y_click_events_have_key_events, a11y_interactive_supports_focus (the field takes the keys) -->
            <div
              id="choice-{index}"
              role="option"
              aria-selected={index === activeIndex}
              aria-checked={isChecked?.(entry)}
              onclick={(event) => onchoose(entry, event.shiftKey || isOnCheckbox(event), event)}
            >
              {@render item(entry)}
            </div>
          {/if}
        {/snippet}
      </VirtualList>
    {:else}
      <p class="muted">Nothing matches.</p>
    {/if}
  </div>
</div>

<style>
  .stack > input {
    height: 34px;
    font-size: 14px;
  }
  [aria-selected='true'] {
    background: var(--chosen);
  }
  p {
    padding: var(--s1) var(--s2);
  }
</style>
