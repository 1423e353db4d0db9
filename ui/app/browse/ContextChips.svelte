<!-- Shows a view's contexts and their states on one line: by name if they fit, and otherwise as counts. -->
<script lang="ts">
  import type { SourceStatus } from 'tauri-plugin-kubetend-api';
  import { ContextName, count, Icon, live, State, statusLabel, tally, widthOf } from 'tauri-plugin-kubetend-api/svelte';
  import { statusByContext } from '../lib/status.js';
  import { shell } from '../state/shell.svelte.js';
  import { getTab } from '../state/tab.svelte.js';

  /** The width that a chip needs in addition to the context's name, in pixels. */
  const CHIP_EXTRA_WIDTH = 96;
  let { sources }: { sources: Pick<SourceStatus, 'context' | 'status'>[] } = $props();
  const tab = getTab();
  const { contexts } = tab.place;
  const statuses = $derived(statusByContext(sources));
  let availableWidth = $state(innerWidth);
  const measure = (box?: DOMRectReadOnly | null) => (availableWidth = box?.width ?? availableWidth);
  const namesFit = $derived(
    contexts.length < 2 ||
      contexts.reduce((sum, id) => sum + widthOf(live.labelOf(id)) + CHIP_EXTRA_WIDTH, 0) <= availableWidth,
  );

  function openContextMenu({ currentTarget }: MouseEvent & { currentTarget: Element }) {
    const items = contexts.map((context) => {
      const status = statuses.get(context);
      return {
        label: live.labelOf(context),
        context,
        hint: status && statusLabel(status).word,
        run: () => tab.openGroup([context]),
      };
    });
    shell.openMenu('Contexts in this view', [items], currentTarget);
  }
</script>

<!-- Binding `clientWidth` would force a layout of the page before its table is rendered. -->
<ul class="bar" aria-label="Contexts in this view" bind:contentRect={null, measure}>
  {#if namesFit}
    {#each contexts as id (id)}
      {const status = $derived(statuses.get(id))}
      <li class="bar">
        <ContextName {id} />{#if status}<State {status} />{/if}
      </li>
    {/each}
  {:else}
    <li class="summary bar">
      <button class="quiet small" aria-haspopup="menu" onclick={openContextMenu}>
        <span>{count(contexts.length, 'context')}</span>
        <span class="states clip">
          {#each tally([...statuses.values()]) as { word, tone, amount } (word)}
            <span class="state {tone}">{`${amount} ${word} `}</span>
          {/each}
        </span>
        <Icon name="down" />
      </button>
    </li>
  {/if}
</ul>

<style>
  ul.bar {
    flex: 1;
    gap: var(--s1);
    justify-content: flex-end;
    min-width: 140px;
  }
  li.bar {
    flex: 0 1 auto;
    min-width: 0;
    padding: 2px var(--s2);
    border-radius: var(--radius);
    background: var(--surface);
  }
  li.summary {
    padding: 0;
  }
  button {
    flex: 0 1 auto;
    gap: var(--s2);
  }
  .states > * {
    margin-right: var(--s1);
  }
</style>
