<!-- A row of closable tabs. Both the window and the dock use it. -->
<script lang="ts" generics="Item">
  import { flushSync, type Snippet } from 'svelte';
  import { Icon } from 'tauri-plugin-kubetend-api/svelte';

  interface Props {
    label: string;
    items: Item[];
    current?: Item;
    nameOf: (item: Item) => string;
    item: Snippet<[Item]>;
    /** Whether tabs keep their width, and scroll, when there is too little room. */
    rigid?: boolean;
    onselect: (item: Item) => void;
    onclose: (item: Item) => void;
    onmenu?: (event: MouseEvent) => void;
    /** Makes the tabs draggable. */
    onmove?: (item: Item, index: number) => void;
  }

  let { label, items, current, nameOf, item, rigid = false, onselect, onclose, onmenu, onmove }: Props = $props();
  let strip: HTMLElement;
  let dragged = $state.raw<Item>();
  let width = $state(0);

  $effect(() => {
    void [current, items, width];
    strip.querySelector('.current')?.scrollIntoView({ block: 'nearest', inline: 'nearest' });
  });

  function onkeydown(event: KeyboardEvent, index: number) {
    const entry = items[index];
    if (event.key === 'Delete' && entry !== undefined) {
      event.preventDefault();
      return onclose(entry);
    }
    const offset = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    const next = offset && !event.altKey && items.at((index + offset) % items.length);
    if (!next) return;
    flushSync(() => onselect(next));
    strip.querySelector<HTMLElement>('[aria-selected="true"]')?.focus();
  }

  function openMenu(event: MouseEvent, entry: Item) {
    onselect(entry);
    onmenu?.(event);
  }

  function drop(index: number) {
    if (dragged && items[index] !== dragged) onmove?.(dragged, index);
  }
</script>

<svelte:window onpointerup={() => (dragged = undefined)} />

<div
  bind:this={strip}
  bind:clientWidth={width}
  class={['strip', { rigid, dragging: dragged && onmove }]}
  role="tablist"
  aria-label={label}
  onwheel={(event) => strip.scrollBy(event.deltaY, 0)}
>
  {#each items as entry, index (entry)}
    <div class={['tab', { current: entry === current }]} role="presentation" onpointerup={() => drop(index)}>
      <button
        role="tab"
        title={typeof entry === 'string' ? undefined : nameOf(entry)}
        aria-selected={entry === current}
        aria-keyshortcuts="Delete"
        tabindex={entry === current ? 0 : -1}
        onclick={() => onselect(entry)}
        onauxclick={(event) => event.button === 1 && onclose(entry)}
        oncontextmenu={onmenu && ((event) => openMenu(event, entry))}
        onpointerdown={(event) => event.button === 0 && (dragged = entry)}
        onkeydown={(event) => onkeydown(event, index)}
      >
        {@render item(entry)}
      </button>
      <!-- A tab list may have only tabs. The keyboard and screen readers close one with Delete. -->
      <button
        class="quiet small close"
        tabindex="-1"
        aria-hidden="true"
        aria-label="Close {nameOf(entry)}"
        onclick={() => onclose(entry)}
      >
        <Icon name="close" />
      </button>
    </div>
  {/each}
</div>

<style>
  .strip {
    display: flex;
    align-self: stretch;
    min-width: 0;
    overflow-x: auto;
  }
  .strip::-webkit-scrollbar {
    display: none;
  }
  .tab {
    display: flex;
    flex: 0 1 auto;
    align-items: center;
    min-width: 210px;
    max-width: min(460px, 100%);
    padding-right: var(--s1);
    border-right: 1px solid var(--line);
    color: var(--muted);
  }
  .rigid .tab {
    flex-shrink: 0;
    min-width: 0;
  }
  .tab:hover {
    background: var(--hover);
  }
  .tab.current {
    flex-shrink: 0;
    background: var(--bg);
    color: var(--text);
    box-shadow: inset 0 2px var(--accent);
  }
  .dragging .tab:hover:not(:active) {
    background: var(--chosen);
  }
  [role='tab'],
  button[role='tab']:hover:enabled {
    flex: 1 1 auto;
    gap: var(--s2);
    justify-content: flex-start;
    height: 100%;
    padding: 0 var(--s1) 0 var(--s3);
    overflow: hidden;
    outline-offset: -3px;
    border: 0;
    background: none;
    cursor: default;
  }
  button.close {
    padding: 0 3px;
    color: var(--muted);
  }
</style>
