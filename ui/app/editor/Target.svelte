<!-- Where a text is to be applied. -->
<script lang="ts">
  import { count, live } from 'tauri-plugin-kubetend-api/svelte';
  import type { Draft } from '../state/draft.svelte.js';
  import { hasProduction } from '../state/production.js';
  import { getWorkspace } from '../state/workspace.svelte.js';

  let { draft }: { draft: Draft } = $props();
  const workspace = getWorkspace();
  const ticked = $derived(workspace.tab.place.contexts);
  const choices = $derived.by(() => {
    const all = [...ticked.map((id) => [id]), ticked, draft.contexts, ...live.contexts.map(({ id }) => [id])];
    return [...new Map(all.filter((ids) => ids.length).map((ids) => [JSON.stringify(ids), ids]))];
  });
  const isProduction = (context: string) => hasProduction(context, [draft.namespace.trim()]);
  const nameOf = (ids: string[]) =>
    (ids.length > 1 ? `${count(ids.length, 'context')}: ` : '') +
    ids.map((id) => live.labelOf(id) + (isProduction(id) ? ' (production)' : '')).join(', ');
  const home = $derived(
    draft.contexts.length === 1 ? live.byId.get(draft.contexts[0] ?? '')?.namespace || 'default' : "each context's",
  );
</script>

{#if draft.contexts.some(isProduction)}<span class="production"> Production </span>{/if}
<select
  aria-label="Apply to"
  bind:value={() => JSON.stringify(draft.contexts), (ids) => (draft.contexts = JSON.parse(ids) as string[])}
>
  {#if !draft.contexts.length}<option value="[]">Choose a context…</option>{/if}
  {#each choices as [value, ids] (value)}<option {value}>{nameOf(ids)}</option>{/each}
</select>
<label class="muted" title="If you give one, every object goes there, and one that names another is refused">
  Namespace
  <input
    aria-label="Namespace"
    placeholder="As in the text, else {home}"
    spellcheck="false"
    bind:value={draft.namespace}
  />
</label>

<style>
  select {
    max-width: 36%;
    text-overflow: ellipsis;
  }
  label {
    min-width: 0;
  }
  input {
    width: 20em;
    text-overflow: ellipsis;
    color: var(--text);
  }
</style>
