<script lang="ts">
  import { number } from 'tauri-plugin-kubetend-api/parts/shared/format.js';
  import { live } from 'tauri-plugin-kubetend-api/parts/shared/live.svelte.js';
  import { Insight } from '../state/insight.svelte.js';
  import { getTab } from '../state/tab.svelte.js';
  import { passes } from './filter.js';
  import Moments from './Moments.svelte';
  import Page from './Page.svelte';

  const { visit } = getTab();
  const insight = new Insight<'timeline'>(() => ({ about: 'timeline', sources: visit.sources }));
  const { moments = [], total = 0 } = $derived(insight.parts);
  const shown = $derived(
    moments.filter(({ kind, subject, text, target }) =>
      passes(visit.filter, [kind, subject, text, target.namespace, live.name(target.context)]),
    ),
  );
</script>

<Page {insight} total={number(total)}>
  <Moments moments={shown} more={total - moments.length} hasContexts={visit.place.contexts.length > 1} />
  {#if moments.length && !shown.length}<div class="empty"><h2>Nothing matches</h2></div>{/if}
</Page>
