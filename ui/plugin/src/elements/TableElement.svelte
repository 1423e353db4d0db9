<!-- Creates a new table for each `Listing`. A listing that is built from the attributes follows renamed contexts. -->
<script lang="ts">
  import { untrack, type ComponentProps } from 'svelte';
  import { Listing, type Place } from '../table/listing.svelte.js';
  import ListingTable from './ListingTable.svelte';

  interface Props extends Omit<ComponentProps<typeof ListingTable>, 'listing' | 'onrename'> {
    /** The listing that the host page has set, which replaces the attributes. */
    hostListing: Listing | null;
    place: Place;
    filter: string;
    selector: string;
  }

  let { hostListing, place, filter, selector, ...rest }: Props = $props();
  const placeJson = $derived(JSON.stringify(place));
  let currentPlace = $derived(JSON.parse(placeJson) as Place);
  const createListing = (place: Place) => untrack(() => Object.assign(new Listing(place), { filter, selector }));
  const ownListing = $derived(createListing(currentPlace));
  const listing = $derived(hostListing ?? ownListing);

  $effect.pre(() => {
    if (hostListing) return;
    ownListing.filter = filter;
    ownListing.selector = selector;
  });

  function onrename(from: string, to: string) {
    currentPlace = {
      ...currentPlace,
      contexts: [...new Set(currentPlace.contexts.map((id) => (id === from ? to : id)))],
    };
  }
</script>

{#key listing}<ListingTable {listing} onrename={hostListing ? undefined : onrename} {...rest} />{/key}
