<script lang="ts">
  import { live } from './live.svelte.js';

  let { id }: { id: string } = $props();
  const context = $derived(live.byId.get(id));
  const name = $derived(context?.name ?? id);
  // Long names, such as EKS's, differ at their end, so it is the middle that gives way.
  const cut = $derived(name.length > 24 ? [...name].slice(0, -14).join('').length : name.length);
</script>

<span class="context-name" title={context?.standalone ? `${name} in ${context.source}` : name}>
  <i class="swatch" data-colour={context?.mark.colour}></i><span class="clip">{name.slice(0, cut)}</span>{name.slice(
    cut,
  )}{#if context?.standalone}<span class="clip file">{context.source.split(/[\\/]/).at(-1)}</span>{/if}
</span>
