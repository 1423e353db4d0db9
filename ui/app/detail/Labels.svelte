<!-- Lists an object's labels. Each opens a menu to find other objects with that label, or to show it as a column. -->
<script lang="ts">
  import type { Target } from 'tauri-plugin-kubetend-api';
  import { kinds } from '../state/kinds.svelte.js';
  import { layoutOf, MAX_LABEL_COLUMNS, setLabelColumn } from '../state/layouts.js';
  import { shell } from '../state/shell.svelte.js';
  import { getTab } from '../state/tab.svelte.js';

  let { target, labels }: { target: Target; labels: [string, string][] } = $props();
  const tab = getTab();
  const labelColumns = $derived(layoutOf(target.resource).labels);

  function openLabelMenu(key: string, value: string, anchor: Element) {
    const selector = `${key}=${value}`;
    const isColumn = labelColumns.includes(key);
    const findItem = (resource: string) => ({
      label: `${kinds.label(resource)} with this label`,
      run: () => tab.openLink({ ...target, resource, name: '', selector }),
    });
    const columnItem = {
      label: 'Show as a column',
      checked: isColumn,
      unavailable:
        !isColumn && labelColumns.length >= MAX_LABEL_COLUMNS ? `There are ${MAX_LABEL_COLUMNS} already` : undefined,
      run: () => setLabelColumn(target.resource, key, !isColumn),
    };
    const resources = [...new Set([target.resource, 'pods'])];
    shell.openMenu(selector, [resources.map(findItem), [columnItem]], anchor);
  }
</script>

<section class="stack">
  <h3>Labels</h3>
  <ul class="bar wrap">
    {#each labels as [key, value] (key)}
      <li>
        <button
          class="tag"
          aria-haspopup="menu"
          title="{key}={value}"
          onclick={(event) => openLabelMenu(key, value, event.currentTarget)}
        >
          <span class="clip">{key}={value}</span>
        </button>
      </li>
    {/each}
  </ul>
</section>

<style>
  li {
    display: flex;
    max-width: 100%;
  }
  .tag {
    flex: 0 1 auto;
    height: 20px;
    border-color: transparent;
    font-size: 0.92em;
  }
</style>
