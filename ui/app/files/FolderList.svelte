<!-- The entries of one folder of a container. A click or Enter opens one. -->
<script lang="ts">
  import type { FolderEntry } from 'tauri-plugin-kubetend-api';
  import { bytes, Icon, timestamp, VirtualList } from 'tauri-plugin-kubetend-api/svelte';

  let { entries, onopen }: { entries: FolderEntry[]; onopen: (name: string) => void } = $props();
  const id = $props.id();
  let list: VirtualList;
  let cursor = $state(0);

  function onkeydown(event: KeyboardEvent) {
    const entry = entries[cursor];
    if (event.key === 'Enter' && entry) {
      event.preventDefault();
      onopen(entry.name);
    } else {
      cursor = list.move(event, cursor) ?? cursor;
    }
  }
</script>

{#snippet row(index: number)}
  {const entry = $derived(entries[index])}
  {#if entry}
    {const type = $derived(entry.mode.charAt(0))}
    <!-- svelte-ignore a11y_click_events_have_key_events, a11y_interactive_supports_focus (the list has the keys) -->
    <div
      id="{id}-{index}"
      class="bar entry"
      role="option"
      aria-selected={index === cursor}
      onclick={() => onopen(entry.name)}
    >
      <Icon name={type === 'd' ? 'folder' : 'file'} />
      <span class="clip" title={entry.name}>{entry.name}{type === 'd' ? '/' : ''}</span>
      <span class="grow muted">{type === 'l' ? 'link' : ''}</span>
      <span class="size">{type === '-' ? bytes(entry.size) : ''}</span>
      <code class="muted">{entry.mode}</code>
      <span class="time muted">{timestamp(entry.modifiedAt)}</span>
    </div>
  {/if}
{/snippet}

<VirtualList
  bind:this={list}
  count={entries.length}
  rowHeight={26}
  {row}
  role="listbox"
  aria-label="Files"
  tabindex={0}
  active={{ index: cursor, id: `${id}-${cursor}` }}
  {onkeydown}
/>

<style>
  .entry {
    padding: 0 var(--s4);
    cursor: pointer;
    white-space: nowrap;
  }
  .entry:hover,
  :global(:focus-visible) .entry[aria-selected='true'] {
    background: var(--surface);
  }
  .size,
  .time,
  code {
    flex: none;
    margin-left: var(--s3);
    text-align: right;
  }
</style>
