<!-- A search field over a list: the body of the palette and of the namespace picker. -->
<script lang="ts" generics="Item">
  import type { Snippet } from 'svelte';
  import { on } from 'svelte/events';
  import VirtualList from 'tauri-plugin-kubetend-api/parts/shared/VirtualList.svelte';

  interface Props {
    label: string;
    search: string;
    items: Item[];
    item: Snippet<[Item]>;
    /** `also` is true for Shift-Enter, Shift-click or a click on a tick box. */
    onchoose: (item: Item, also: boolean, event: MouseEvent | KeyboardEvent) => void;
  }

  const [ROW, MOST_ROWS] = [30, 10] as const;
  let { label, search = $bindable(), items, item, onchoose }: Props = $props();
  let list = $state<VirtualList>();
  let wanted = $state(0);
  const active = $derived(Math.min(wanted, items.length - 1));

  /** Wherever its dialog is clicked, typing goes on. */
  const keepFocus = (field: HTMLElement) => on(field.closest('dialog') ?? field, 'click', () => field.focus());

  function onkeydown(event: KeyboardEvent) {
    if (!['Home', 'End'].includes(event.key)) wanted = list?.move(event, active) ?? active;
    const chosen = items[active];
    if (event.key !== 'Enter' || chosen === undefined) return;
    event.preventDefault();
    onchoose(chosen, event.shiftKey, event);
  }
</script>

<div class="stack">
  <input
    role="combobox"
    aria-label={label}
    aria-expanded="true"
    aria-controls="choices"
    aria-activedescendant="choice-{active}"
    placeholder={label}
    spellcheck="false"
    bind:value={search}
    oninput={() => list?.reveal((wanted = 0))}
    {onkeydown}
    {@attach keepFocus}
  />
  <div class="stack" style:height="min({Math.min(MOST_ROWS, items.length || 1) * ROW}px, 80vh - 130px)">
    {#if items.length}
      <VirtualList bind:this={list} id="choices" role="listbox" aria-label={label} count={items.length} rowHeight={ROW}>
        {#snippet row(index)}
          {const entry = $derived(items[index])}
          {#if entry !== undefined}
            <!-- svelte-ignore a11y_click_events_have_key_events, a11y_interactive_supports_focus (the field takes the keys) -->
            <div
              id="choice-{index}"
              role="option"
              aria-selected={index === active}
              onclick={(event) => onchoose(entry, event.shiftKey || event.target instanceof HTMLInputElement, event)}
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
