<!-- Makes a new table for each place, and follows its contexts through a rename. -->
<script lang="ts">
  import type { Place } from '../table/listing.svelte.js';
  import type { Emit } from './base.js';
  import Rows from './Rows.svelte';

  let { place, ...rest }: { place: Place; filter: string; selector: string; wide: boolean; emit: Emit } = $props();
  const asked = $derived(JSON.stringify(place));
  let shown = $derived(JSON.parse(asked) as Place);

  function onrename(from: string, to: string) {
    shown = { ...shown, contexts: [...new Set(shown.contexts.map((id) => (id === from ? to : id)))] };
  }
</script>

{#key shown}<Rows place={shown} {onrename} {...rest} />{/key}
