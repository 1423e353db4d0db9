<!-- One level of a menu. It renders itself again for an open submenu. -->
<script lang="ts">
  import { onMount, tick } from 'svelte';
  import { ContextName, Icon } from 'tauri-plugin-kubetend-api/svelte';
  import type { MenuItem, MenuSections } from '../state/shell.svelte.js';
  import MenuList from './MenuList.svelte';

  interface Props {
    label: string;
    sections: MenuSections;
    x: number;
    y: number;
    /** For a submenu, the position of its right edge if there is no room to the right of `x`. */
    fallbackRight?: number;
    takesFocus?: boolean;
    onchoose: (item: MenuItem) => void;
    onleave: () => void;
  }

  let { label, sections, x, y, fallbackRight, takesFocus = true, onchoose, onleave }: Props = $props();
  let element: HTMLElement;
  let openSubmenu = $state.raw<{ item: MenuItem; button: HTMLElement; takesFocus: boolean }>();
  /** The focused item. If it is unavailable, a tooltip gives the reason. */
  let focused = $state.raw<{ item: MenuItem; button: HTMLElement }>();
  const id = $props.id();
  const buttons = () => [...element.querySelectorAll('button')];

  // The menu is positioned after a tick, because it has no size until the dialog around it is shown.
  onMount(async () => {
    await tick();
    if (!element?.isConnected) return;
    const { style, offsetWidth, offsetHeight } = element;
    const left = x + offsetWidth > innerWidth ? (fallbackRight ?? innerWidth - 4) - offsetWidth : x;
    style.left = `${Math.max(0, left)}px`;
    style.top = `${Math.max(0, Math.min(y, innerHeight - offsetHeight - 4))}px`;
    if (takesFocus) buttons()[0]?.focus();
  });

  function choose(item: MenuItem, button: HTMLElement) {
    if (item.submenu) openSubmenu = { item, button, takesFocus: true };
    else if (!item.unavailable) onchoose(item);
  }

  function hover(item: MenuItem, button: HTMLElement) {
    if (openSubmenu?.item === item) return;
    button.focus();
    openSubmenu = item.submenu && { item, button, takesFocus: false };
  }

  function onkeydown(event: KeyboardEvent, item: MenuItem) {
    const all = buttons();
    const position = all.findIndex((button) => button === event.currentTarget);
    const searchOrder = [...all.slice(position + 1), ...all];
    const indexForKey = { ArrowDown: position + 1, ArrowUp: position - 1, Home: 0, End: -1 }[event.key];
    const typeAheadMatch = searchOrder.find(({ innerText }) => innerText.trim()[0]?.toLowerCase() === event.key);
    const next = indexForKey === undefined ? typeAheadMatch : all.at(indexForKey % all.length);
    const isSubmenu = fallbackRight !== undefined;
    if (next) {
      openSubmenu = undefined;
      next.focus();
    } else if (event.key === 'ArrowRight' && item.submenu && all[position]) {
      choose(item, all[position]);
    } else if (event.key === 'Escape' || (event.key === 'ArrowLeft' && isSubmenu)) {
      onleave();
    } else if (event.key !== 'Tab') {
      return;
    }
    event.preventDefault();
  }

  function leaveSubmenu() {
    openSubmenu?.button.focus();
    openSubmenu = undefined;
  }
</script>

<div bind:this={element} role="menu" aria-label={label}>
  {#each sections.filter((items) => items.length) as items, index (index)}
    {#if index}<hr />{/if}
    {#each items as item (item)}
      <button
        role={item.checked === undefined ? 'menuitem' : 'menuitemcheckbox'}
        aria-checked={item.checked}
        aria-disabled={!!item.unavailable}
        aria-haspopup={item.submenu && 'menu'}
        aria-expanded={item.submenu && openSubmenu?.item === item}
        aria-describedby={focused?.item === item ? `${id}-why` : undefined}
        onfocus={(event) => (focused = { item, button: event.currentTarget })}
        onblur={() => (focused = undefined)}
        onclick={(event) => choose(item, event.currentTarget)}
        onpointermove={(event) => hover(item, event.currentTarget)}
        onkeydown={(event) => onkeydown(event, item)}
      >
        <span class="tick">
          {#if item.checked}<Icon name="tick" />{/if}
        </span>
        {#if item.context}<ContextName id={item.context} />{:else}<span class="clip">{item.label}</span>{/if}
        <span class="hint muted">
          {item.hint}{#if item.submenu}<Icon name="forward" />{/if}
        </span>
      </button>
    {/each}
  {/each}
</div>
{#if focused?.item.unavailable}
  {const { top, left, right } = $derived(focused.button.getBoundingClientRect())}
  {const isLeft = $derived(innerWidth - right < 240 && left > innerWidth - right)}
  <p
    id="{id}-why"
    class="prose"
    role="tooltip"
    style:top="{Math.min(top, innerHeight - 64)}px"
    style:left={isLeft ? undefined : `${right + 8}px`}
    style:right={isLeft ? `${innerWidth - left + 8}px` : undefined}
  >
    {focused.item.unavailable}
  </p>
{/if}
{#if openSubmenu?.item.submenu}
  {const box = $derived(openSubmenu.button.getBoundingClientRect())}
  {#key openSubmenu}
    <MenuList
      label={openSubmenu.item.label}
      sections={openSubmenu.item.submenu}
      x={box.right + 2}
      y={box.top - 5}
      fallbackRight={box.left - 2}
      takesFocus={openSubmenu.takesFocus}
      {onchoose}
      onleave={leaveSubmenu}
    />
  {/key}
{/if}

<style>
  [role='menu'] {
    position: fixed;
    width: max-content;
    min-width: 160px;
    max-width: min(460px, 90vw);
    max-height: calc(100vh - 8px);
    padding: var(--s1);
    overflow: auto;
    border: 1px solid var(--line);
    border-radius: 8px;
    background: var(--bg);
    box-shadow: 0 6px 20px #0003;
  }
  button,
  button:hover:enabled {
    display: flex;
    justify-content: flex-start;
    width: 100%;
    height: 26px;
    padding: 0 var(--s2) 0 var(--s1);
    border: 0;
    outline: none;
    background: none;
    cursor: default;
  }
  button:focus,
  button:focus:hover:enabled,
  button[aria-expanded='true'] {
    background: var(--chosen);
  }
  [aria-disabled='true'] > * {
    opacity: 0.45;
  }
  .tick,
  .hint {
    display: flex;
    flex: none;
  }
  .tick {
    width: 14px;
  }
  .hint {
    margin-left: auto;
    padding-left: var(--s5);
    font-size: 0.92em;
  }
  p {
    position: fixed;
    max-width: 320px;
    padding: var(--s1) var(--s2);
    border-radius: var(--radius);
    background: var(--text);
    color: var(--bg);
    pointer-events: none;
  }
  hr {
    margin: var(--s1) 0;
    border: 0;
    border-top: 1px solid var(--line);
  }
</style>
