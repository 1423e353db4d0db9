<script lang="ts">
  import { onMount, tick } from 'svelte';
  import ContextName from 'tauri-plugin-kubetend-api/parts/shared/ContextName.svelte';
  import Icon from 'tauri-plugin-kubetend-api/parts/shared/Icon.svelte';
  import type { MenuItem, Sections } from '../state/shell.svelte.js';
  import MenuList from './MenuList.svelte';

  interface Props {
    label: string;
    sections: Sections;
    x: number;
    y: number;
    /** Where its right edge goes if there is no room to the right of `x`. */
    otherX?: number;
    takesFocus?: boolean;
    onchoose: (item: MenuItem) => void;
    onleave: () => void;
  }

  let { label, sections, x, y, otherX, takesFocus = true, onchoose, onleave }: Props = $props();
  let element: HTMLElement;
  let open = $state.raw<{ item: MenuItem; button: HTMLElement; takesFocus: boolean }>();
  let explained = $state.raw<{ item: MenuItem; button: HTMLElement }>();
  const id = $props.id();
  const buttons = () => [...element.querySelectorAll('button')];

  // It has no size until the dialog around it is shown.
  onMount(async () => {
    await tick();
    if (!element?.isConnected) return;
    const { style, offsetWidth, offsetHeight } = element;
    const left = x + offsetWidth > innerWidth ? (otherX ?? innerWidth - 4) - offsetWidth : x;
    style.left = `${Math.max(0, left)}px`;
    style.top = `${Math.max(0, Math.min(y, innerHeight - offsetHeight - 4))}px`;
    if (takesFocus) buttons()[0]?.focus();
  });

  function choose(item: MenuItem, button: HTMLElement) {
    if (item.submenu) open = { item, button, takesFocus: true };
    else if (!item.unavailable) onchoose(item);
  }

  function point(item: MenuItem, button: HTMLElement) {
    if (open?.item === item) return;
    button.focus();
    open = item.submenu && { item, button, takesFocus: false };
  }

  function onkeydown(event: KeyboardEvent, item: MenuItem) {
    const all = buttons();
    const here = all.findIndex((button) => button === event.currentTarget);
    const after = [...all.slice(here + 1), ...all];
    const byStep = { ArrowDown: here + 1, ArrowUp: here - 1, Home: 0, End: -1 }[event.key];
    const byLetter = after.find(({ innerText }) => innerText.trim()[0]?.toLowerCase() === event.key);
    const next = byStep === undefined ? byLetter : all.at(byStep % all.length);
    if (next) {
      open = undefined;
      next.focus();
    } else if (event.key === 'ArrowRight' && item.submenu && all[here]) choose(item, all[here]);
    else if (event.key === 'Escape' || (event.key === 'ArrowLeft' && otherX !== undefined)) onleave();
    else if (event.key !== 'Tab') return;
    event.preventDefault();
  }

  function leaveSubmenu() {
    open?.button.focus();
    open = undefined;
  }
</script>

<div bind:this={element} role="menu" aria-label={label}>
  {#each sections.filter((items) => items.length) as items, index (index)}
    {#if index}<hr />{/if}
    {#each items as item (item)}
      <button
        role={item.checked === undefined ? 'menuitem' : 'menuitemcheckbox'}
        aria-label={item.label}
        aria-checked={item.checked}
        aria-disabled={!!item.unavailable}
        aria-haspopup={item.submenu && 'menu'}
        aria-expanded={item.submenu && open?.item === item}
        aria-describedby={explained?.item === item ? `${id}-why` : undefined}
        onfocus={(event) => (explained = { item, button: event.currentTarget })}
        onblur={() => (explained = undefined)}
        onclick={(event) => choose(item, event.currentTarget)}
        onpointermove={(event) => point(item, event.currentTarget)}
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
{#if explained?.item.unavailable}
  {const { top, left, right } = $derived(explained.button.getBoundingClientRect())}
  {const isLeft = $derived(innerWidth - right < 240 && left > innerWidth - right)}
  <p
    id="{id}-why"
    class="prose"
    role="tooltip"
    style:top="{Math.min(top, innerHeight - 64)}px"
    style:left={isLeft ? undefined : `${right + 8}px`}
    style:right={isLeft ? `${innerWidth - left + 8}px` : undefined}
  >
    {explained.item.unavailable}
  </p>
{/if}
{#if open?.item.submenu}
  {const box = $derived(open.button.getBoundingClientRect())}
  {#key open}
    <MenuList
      label={open.item.label}
      sections={open.item.submenu}
      x={box.right + 2}
      y={box.top - 5}
      otherX={box.left - 2}
      takesFocus={open.takesFocus}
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
