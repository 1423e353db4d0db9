<!-- The contexts of a view and their states, on one line: each by name if there is room, else by number. -->
<script lang="ts">
  import type { SourceStatus } from 'tauri-plugin-kubetend-api';
  import ContextName from 'tauri-plugin-kubetend-api/parts/shared/ContextName.svelte';
  import { count, stateOf } from 'tauri-plugin-kubetend-api/parts/shared/format.js';
  import Icon from 'tauri-plugin-kubetend-api/parts/shared/Icon.svelte';
  import { live } from 'tauri-plugin-kubetend-api/parts/shared/live.svelte.js';
  import State from 'tauri-plugin-kubetend-api/parts/shared/State.svelte';
  import { shell } from '../state/shell.svelte.js';
  import { getTab } from '../state/tab.svelte.js';
  import { widthOf } from 'tauri-plugin-kubetend-api/parts/shared/measure.js';
  import { statusByContext, tally } from 'tauri-plugin-kubetend-api/parts/shared/states.js';

  /** A chip's width beside its name, in pixels. */
  const FRAME = 96;
  let { sources }: { sources: Pick<SourceStatus, 'context' | 'status'>[] } = $props();
  const tab = getTab();
  const { contexts } = tab.place;
  const statuses = $derived(statusByContext(sources));
  let room = $state(innerWidth);
  const measure = (box?: DOMRectReadOnly | null) => (room = box?.width ?? room);
  const fits = $derived(
    contexts.length < 2 || contexts.reduce((sum, id) => sum + widthOf(live.name(id)) + FRAME, 0) <= room,
  );

  function list({ currentTarget }: MouseEvent & { currentTarget: Element }) {
    const items = contexts.map((context) => {
      const status = statuses.get(context);
      return {
        label: live.name(context),
        context,
        hint: status && stateOf(status).word,
        run: () => tab.openGroup([context]),
      };
    });
    shell.openMenu('Contexts in this view', [items], currentTarget);
  }
</script>

<!-- Binding `clientWidth` would lay the page out before its table is there. -->
<ul class="bar" aria-label="Contexts in this view" bind:contentRect={null, measure}>
  {#if fits}
    {#each contexts as id (id)}
      {const status = $derived(statuses.get(id))}
      <li class="bar">
        <ContextName {id} />{#if status}<State {status} />{/if}
      </li>
    {/each}
  {:else}
    <li class="summary bar">
      <button class="quiet small" aria-haspopup="menu" onclick={list}>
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
