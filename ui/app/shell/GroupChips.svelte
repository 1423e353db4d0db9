<!-- Buttons that tick several contexts at once: those of a group, or all that match the search. -->
<script lang="ts">
  import { number } from 'tauri-plugin-kubetend-api/svelte';
  import { deleteGroup, contextGroups, type ContextGroup } from '../state/saved.js';
  import { shell } from '../state/shell.svelte.js';
  import { getWorkspace } from '../state/workspace.svelte.js';

  let { matches, hasManyContexts }: { matches?: string[]; hasManyContexts: boolean } = $props();
  const workspace = getWorkspace();
  const chips: ContextGroup[] = $derived(
    matches
      ? [{ name: 'All that match', contexts: matches }]
      : contextGroups().filter(({ isSaved }) => isSaved || hasManyContexts),
  );

  function oncontextmenu(event: MouseEvent, { name, contexts, isSaved }: ContextGroup) {
    const unavailable = contexts.length ? undefined : 'None of its contexts is in the kubeconfig';
    const items = [
      { label: 'Show only these', unavailable, run: () => workspace.tab.openGroup(contexts) },
      { label: 'Open in a new tab', unavailable, run: () => workspace.open().openGroup(contexts) },
    ];
    shell.openMenu(name, [items, isSaved ? [{ label: 'Delete', run: () => deleteGroup(name) }] : []], event);
  }
</script>

{#if chips.length}
  <div role="group" aria-label="Groups">
    {#each chips as group, index (index)}
      {const isTicked = $derived(group.contexts.length > 0 && workspace.tab.hasAllContexts(group.contexts))}
      <button
        class="small"
        aria-pressed={isTicked}
        title="{isTicked ? 'Untick' : 'Tick'} {group.name}"
        onclick={() => workspace.tab.toggleGroup(group.contexts)}
        oncontextmenu={(event) => oncontextmenu(event, group)}
      >
        <span class="clip">{group.name}</span><span class="muted">{number(group.contexts.length)}</span>
      </button>
    {/each}
  </div>
{/if}

<style>
  div {
    display: flex;
    flex-wrap: wrap;
    gap: var(--s1);
    max-height: 60px;
    margin: 0 var(--s2) var(--s1);
    overflow: auto;
  }
  button {
    max-width: 100%;
    border-radius: 11px;
    font-size: 0.92em;
  }
</style>
