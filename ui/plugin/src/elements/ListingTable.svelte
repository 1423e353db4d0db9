<!-- The table of one `Listing`, with its banners and its empty states. -->
<script lang="ts">
  import { untrack } from 'svelte';
  import StatusBanners from '../shared/StatusBanners.svelte';
  import { emptyLayout, type Layout } from '../shared/layout.js';
  import { onValueChange } from '../shared/on-change.svelte.js';
  import { idOf } from '../shared/rows.js';
  import Slot from '../shared/Slot.svelte';
  import Banner from '../shared/Banner.svelte';
  import Grid from '../table/Grid.svelte';
  import type { Listing } from '../table/listing.svelte.js';
  import { Table } from '../table/table.svelte.js';
  import type { ElementProps } from './base.js';

  interface Props extends ElementProps<Table> {
    listing: Listing;
    layout: Layout | null;
    label: string;
    wide: boolean;
    usage: boolean;
    verdicts: boolean;
    compact: boolean;
    bare: boolean;
    onrename?: (from: string, to: string) => void;
  }

  const props: Props = $props();
  const { listing, emit, expose } = untrack(() => props);
  const { layout: hostLayout, label, wide, usage, verdicts, compact, bare } = $derived(props);
  let layout = $derived(hostLayout ?? emptyLayout());
  const table = new Table(listing, {
    get value() {
      return wide ? { ...layout, wide } : layout;
    },
    change(change) {
      layout = { ...layout, ...change(layout) };
      emit('kubetend-layout', layout);
    },
  });
  expose(table);
  const sources = $derived(table.frame?.sources ?? []);
  const emptyMessage = $derived.by(() => {
    if (sources.some(({ status }) => status.login)) return 'Waiting for a login…';
    if (sources.some(({ status }) => status.state === 'starting')) return `Loading ${label}…`;
    if (sources.some(({ status }) => status.state !== 'live')) return 'No rows are shown while this view is not live.';
    return sources.some(({ objects }) => objects) ? 'Nothing matches.' : `No ${label}.`;
  });

  $effect(() => {
    const renamed = sources.find(({ status }) => status.renamedTo);
    if (renamed?.status.renamedTo) props.onrename?.(renamed.context, renamed.status.renamedTo);
  });

  function selectedRows() {
    if (listing.marked.size) return [...listing.marked.values()];
    if (listing.cursor && table.selection.index !== undefined) return [listing.cursor];
    return [];
  }

  onValueChange(selectedRows, (rows) => emit('kubetend-select', rows));
  onValueChange(
    () => table.frame?.sources.map(({ context, status }) => ({ context, status })),
    (statuses) => emit('kubetend-status', statuses),
  );
</script>

{#if !bare}
  {#if table.frame?.queryError}
    <Banner tone="warning" headline="This query cannot be used" detail={table.frame.queryError.message} />
  {/if}
  <StatusBanners {sources} kind={label} onresume={(context) => table.resume(context)} />
{/if}
<div class="page rows">
  <Grid
    {table}
    {label}
    {usage}
    {verdicts}
    {compact}
    onopen={(row) => emit('kubetend-open', idOf(row))}
    onaside={(row) => emit('kubetend-aside', idOf(row))}
    onmenu={(input, row) => emit('kubetend-menu', { input, row: idOf(row) })}
    onheadingmenu={(input, column, moveLeft, moveRight) =>
      emit('kubetend-menu', { input, heading: { column, moveLeft, moveRight } })}
  />
  {#if table.failure}
    <div class="empty">
      <h2>This view has stopped</h2>
      <p>{table.failure}</p>
      <button onclick={() => table.open()}>Resume</button>
    </div>
  {:else if table.frame && !table.frame.total}
    <div class="empty"><Slot name="empty"><p>{emptyMessage}</p></Slot></div>
  {/if}
</div>

<style>
  .rows {
    position: relative;
    isolation: isolate;
  }
  .empty {
    position: absolute;
    inset: 0;
    z-index: 3;
    overflow: hidden;
    background: var(--bg);
  }
</style>
