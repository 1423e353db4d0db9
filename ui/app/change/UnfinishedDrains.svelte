<!-- The drains that were unfinished at the start, until each is continued or dismissed. -->
<script lang="ts">
  import type { ChangeRecord } from 'tauri-plugin-kubetend-api';
  import { Banner, count, live, timeOfDay } from 'tauri-plugin-kubetend-api/svelte';
  import { changes } from '../state/changes.svelte.js';
  import { preferences } from '../state/preferences.svelte.js';
  import { earlierDay } from './day.js';

  const MAX_SHOWN = 2;
  const records = $derived(
    (changes.unfinishedAtStart ?? [])
      .filter((id) => !preferences.drains.value.dismissed.includes(id))
      .flatMap((id) => changes.byId.get(id) ?? [])
      .filter(({ unfinishedDrains }) => unfinishedDrains.length),
  );

  function headline({ unfinishedDrains: [first, ...others] }: ChangeRecord) {
    const more = others.length ? ` and of ${count(others.length, 'more node')}` : '';
    return `The drain of ${first?.node} in ${live.labelOf(first?.context ?? '')}${more} was not finished`;
  }

  function detail({ at }: ChangeRecord) {
    const day = earlierDay(at, Date.now());
    return `It began ${day ? `on ${day} ` : ''}at ${timeOfDay(at)}, and was stopped before every pod had left. A stop does not uncordon a node.`;
  }

  function dismiss({ id }: ChangeRecord) {
    preferences.drains.update(({ dismissed }) => ({
      dismissed: [...dismissed.filter((it) => changes.byId.has(it)), id],
    }));
  }
</script>

{#each records.slice(0, MAX_SHOWN) as record (record.id)}
  <Banner tone="warning" headline={headline(record)} detail={detail(record)}>
    <button onclick={() => changes.continueDrains(record)}>Continue…</button>
    <button class="quiet" title="It can still be continued under Changes" onclick={() => dismiss(record)}>
      Dismiss
    </button>
  </Banner>
{/each}
