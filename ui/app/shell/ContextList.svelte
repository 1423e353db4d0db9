<script lang="ts">
  import type { ContextInfo } from 'tauri-plugin-kubetend-api';
  import Picker from 'tauri-plugin-kubetend-api/parts/contexts/Picker.svelte';
  import { MOST_ROWS, ROW } from 'tauri-plugin-kubetend-api/parts/contexts/size.js';
  import { live } from 'tauri-plugin-kubetend-api/parts/shared/live.svelte.js';
  import { lockItem } from '../change/locks.js';
  import { shell } from '../state/shell.svelte.js';
  import { stored } from '../state/stored.svelte.js';
  import { getWorkspace } from '../state/workspace.svelte.js';
  import Divider from 'tauri-plugin-kubetend-api/parts/shared/Divider.svelte';
  import GroupChips from './GroupChips.svelte';
  import Ticked from './Ticked.svelte';

  const workspace = getWorkspace();
  const tab = $derived(workspace.tab);
  let search = $state('');
  let room = $state(Infinity);
  const isMany = $derived(live.contexts.length > MOST_ROWS);
  const height = $derived(stored.sizes.value.contexts);

  function onmenu(event: MouseEvent, { id, label }: ContextInfo) {
    const items = [
      { label: 'Open', run: () => tab.chooseContext(id) },
      { label: 'Open in a new tab', run: () => workspace.open().chooseContext(id) },
      { label: 'Ticked', checked: tab.place.contexts.includes(id), run: () => tab.toggleContext(id) },
    ];
    shell.openMenu(
      label,
      [items, [lockItem(id)], [{ label: 'Manage contexts', run: () => shell.showManager('contexts') }]],
      event,
    );
  }
</script>

<section
  style:--rows="{Math.min(Math.max(live.contexts.length, 1), MOST_ROWS) * ROW}px"
  style:--height={height && `${height}px`}
>
  <div class="bar">
    <h3 class="grow">Contexts</h3>
    <button
      class="link"
      aria-expanded={!!shell.manager}
      onclick={() => shell.showManager(shell.manager ? undefined : 'contexts')}
    >
      Manage
    </button>
  </div>
  <Picker
    chosen={tab.place.contexts}
    onchoose={(id, event) => workspace.tabFor(event).chooseContext(id)}
    ontoggle={(id) => tab.toggleContext(id)}
    {onmenu}
    bind:search
    bind:room
  >
    {#snippet aboveList()}<GroupChips
        matches={search ? live.search(search).map(({ id }) => id) : undefined}
        {isMany}
      />{/snippet}
    {#snippet inList()}
      <Divider
        label="Height of the contexts"
        edge="bottom"
        least={ROW}
        onresize={(contexts) => stored.sizes.update(() => ({ contexts }))}
      />
    {/snippet}
  </Picker>
  {#if tab.place.contexts.length && (search || live.contexts.length * ROW > room + 1)}<Ticked />{/if}
</section>

<style>
  section {
    flex: none;
    border-bottom: 1px solid var(--line);
  }
  section > .bar {
    padding: var(--s2) var(--s4) var(--s1);
  }
  section > :global(.list) {
    height: min(var(--height, min(var(--rows), max(24vh, 104px)) + var(--s1)), 100vh - 330px);
  }
</style>
