<!-- An object's labels. Each finds the others that have it, or becomes a column. -->
<script lang="ts">
  import type { Target } from 'tauri-plugin-kubetend-api';
  import { kinds } from '../state/kinds.svelte.js';
  import { layoutOf, MOST_LABELS, setLabel } from '../state/layouts.js';
  import { shell } from '../state/shell.svelte.js';
  import { getTab } from '../state/tab.svelte.js';

  let { target, labels }: { target: Target; labels: [string, string][] } = $props();
  const tab = getTab();
  const columns = $derived(layoutOf(target.resource).labels);

  function offer(key: string, value: string, at: Element) {
    const [selector, isColumn] = [`${key}=${value}`, columns.includes(key)];
    const find = (resource: string) => ({
      label: `${kinds.label(resource)} with this label`,
      run: () => tab.follow({ ...target, resource, name: '', selector }),
    });
    const column = {
      label: 'Show as a column',
      checked: isColumn,
      unavailable: !isColumn && columns.length >= MOST_LABELS ? `There are ${MOST_LABELS} already` : undefined,
      run: () => setLabel(target.resource, key, !isColumn),
    };
    shell.openMenu(selector, [[...new Set([target.resource, 'pods'])].map(find), [column]], at);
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
          onclick={(event) => offer(key, value, event.currentTarget)}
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
