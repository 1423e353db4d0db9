<script lang="ts">
  import { splitLabel } from './label.js';
  import { live } from './live.svelte.js';

  let { id }: { id: string } = $props();
  const context = $derived(live.byId.get(id));
  const { start, end, qualifier } = $derived(splitLabel(live.labelOf(id)));
  let endWidth = $state(0);
</script>

<span class="context-name" title={context ? `${context.name} in ${context.source}` : id}>
  <i class="swatch" data-colour={context?.mark.colour}></i>{#if end || qualifier}<span
      class={['parts', { long: start.length > 5 }]}
    >
      <span style:max-width="max(2.6em, 100% - {endWidth - 1}px)">{start}</span><span bind:offsetWidth={endWidth}>
        {end}<small>{qualifier}</small>
      </span>
    </span>{:else}<span class="clip">{start}</span>{/if}
</span>
