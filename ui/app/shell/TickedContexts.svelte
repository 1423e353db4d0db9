<!-- Lists the ticked contexts when the picker above it cannot show them all. -->
<script lang="ts">
  import { ContextName, Icon, live, number } from 'tauri-plugin-kubetend-api/svelte';
  import { shell } from '../state/shell.svelte.js';
  import { getWorkspace } from '../state/workspace.svelte.js';

  /** A view merges at most this many pairs of context and namespace. */
  const MAX_CONTEXTS = 500;
  const workspace = getWorkspace();
  const { contexts } = $derived(workspace.tab.place);
</script>

<div class="ticked">
  <div class="bar">
    <h3 class="grow clip">{number(contexts.length)} ticked</h3>
    {#if contexts.length > 1}
      <button class="link" aria-label="Save as group" onclick={() => (shell.dialog = 'group')}>Save…</button>
      <button class="link" onclick={() => workspace.tab.openGroup([])}>Untick all</button>
    {/if}
  </div>
  <ul aria-label="Ticked contexts">
    {#each contexts.slice(0, MAX_CONTEXTS) as id (id)}
      <li class="bar">
        <ContextName {id} />
        <button
          class="quiet small muted"
          tabindex="-1"
          aria-label="Untick {live.labelOf(id)}"
          onclick={() => workspace.tab.toggleContext(id)}
        >
          <Icon name="close" />
        </button>
      </li>
    {/each}
  </ul>
</div>

<style>
  .ticked {
    padding: var(--s1) 0;
    border-top: 1px solid var(--line);
  }
  div.bar {
    padding: 2px var(--s4);
  }
  .link {
    font-size: 0.92em;
  }
  ul {
    max-height: clamp(77px, 100vh - 640px, 26vh);
    padding: 0 var(--s2) 0 var(--s4);
    overflow: auto;
  }
  li {
    gap: 0;
    justify-content: space-between;
  }
  li button {
    padding: 0 3px;
  }
</style>
