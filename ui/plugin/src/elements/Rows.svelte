<!-- The table of one place, with what is wrong with it. -->
<script lang="ts">
  import { untrack } from 'svelte';
  import Banners from '../shared/Banners.svelte';
  import Strip from '../shared/Strip.svelte';
  import Grid from '../table/Grid.svelte';
  import { naturalLayout } from '../table/layout.js';
  import { idOf, Listing, type Place } from '../table/listing.svelte.js';
  import { Table } from '../table/table.svelte.js';
  import type { Emit } from './base.js';
  import { report } from './report.svelte.js';

  interface Props {
    place: Place;
    filter: string;
    selector: string;
    wide: boolean;
    onrename: (from: string, to: string) => void;
    emit: Emit;
  }

  let { place, filter, selector, wide, onrename, emit }: Props = $props();
  const listing = new Listing(untrack(() => place));
  let layout = $state.raw(naturalLayout());
  const table = new Table(listing, {
    get value() {
      return { ...layout, wide };
    },
    change: (change) => (layout = { ...layout, ...change(layout) }),
  });
  const sources = $derived(table.frame?.sources ?? []);
  const emptiness = $derived.by(() => {
    if (sources.some(({ status }) => status.login)) return 'Waiting for a login…';
    if (sources.some(({ status }) => status.state === 'starting')) return `Loading ${place.resource}…`;
    if (sources.some(({ status }) => status.state !== 'live')) return 'No rows are shown while this view is not live.';
    return sources.some(({ objects }) => objects) ? 'Nothing matches.' : `No ${place.resource}.`;
  });

  $effect.pre(() => void ([listing.filter, listing.selector] = [filter, selector]));
  $effect(() => {
    const renamed = sources.find(({ status }) => status.renamedTo);
    if (renamed?.status.renamedTo) onrename(renamed.context, renamed.status.renamedTo);
  });

  const selected = () =>
    listing.marked.size
      ? [...listing.marked.values()]
      : listing.cursor && table.selection.index !== undefined
        ? [listing.cursor]
        : [];
  report(selected, (rows) => emit('kubetend-select', rows));
  report(
    () => table.frame?.sources.map(({ context, status }) => ({ context, status })),
    (statuses) => emit('kubetend-status', statuses),
  );

  function onkey({ key }: KeyboardEvent) {
    const { row } = table.selection;
    if (key === 'Enter' && row) emit('kubetend-open', row);
  }
</script>

{#if table.failure}
  <Strip tone="bad" headline="This view has stopped" detail={table.failure}>
    <button onclick={() => table.open()}>Resume</button>
  </Strip>
{:else if table.frame?.queryError}
  <Strip tone="warning" headline="This query cannot be used" detail={table.frame.queryError.message} />
{/if}
<Banners {sources} kind={place.resource} />
<div class="page rows">
  <Grid {table} label={place.resource} {onkey} onopen={(row) => emit('kubetend-open', idOf(row))} />
  {#if table.frame && !table.frame.total}<div class="empty"><p>{emptiness}</p></div>{/if}
</div>

<style>
  .rows {
    position: relative;
  }
  .empty {
    position: absolute;
    inset: 0;
    z-index: 3;
    background: var(--bg);
  }
</style>
