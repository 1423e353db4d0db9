<!-- Makes a new table for each listing. One that is made from attributes follows its contexts through a rename. -->
<script lang="ts">
  import { untrack, type ComponentProps } from 'svelte';
  import { Listing, type Place } from '../table/listing.svelte.js';
  import Rows from './Rows.svelte';

  interface Props extends Omit<ComponentProps<typeof Rows>, 'listing' | 'onrename'> {
    given: Listing | null;
    place: Place;
    filter: string;
    selector: string;
  }

  let { given, place, filter, selector, ...rest }: Props = $props();
  const asked = $derived(JSON.stringify(place));
  let shown = $derived(JSON.parse(asked) as Place);
  const listingOf = (place: Place) => untrack(() => Object.assign(new Listing(place), { filter, selector }));
  const own = $derived(listingOf(shown));
  const listing = $derived(given ?? own);

  $effect.pre(() => {
    if (!given) [own.filter, own.selector] = [filter, selector];
  });

  function onrename(from: string, to: string) {
    shown = { ...shown, contexts: [...new Set(shown.contexts.map((id) => (id === from ? to : id)))] };
  }
</script>

{#key listing}<Rows {listing} onrename={given ? undefined : onrename} {...rest} />{/key}
