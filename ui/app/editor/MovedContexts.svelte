<!-- Warns of a draft's contexts that are gone, or that lead to another server than when the text was written. -->
<script lang="ts">
  import { untrack } from 'svelte';
  import { Banner, live } from 'tauri-plugin-kubetend-api/svelte';
  import type { Draft } from '../state/draft.svelte.js';

  const MAX_OFFERED = 3;
  let { draft }: { draft: Draft } = $props();

  $effect(() => {
    for (const id of draft.contexts) {
      const server = live.byId.get(id)?.server;
      if (server && !untrack(() => draft.servers.has(id))) untrack(() => draft.setServer(id, server));
    }
  });

  function replacementsFor(id: string) {
    const unused = live.contexts.filter((context) => !draft.contexts.includes(context.id));
    return unused.filter(({ server }) => server === draft.servers.get(id)).slice(0, MAX_OFFERED);
  }
</script>

{#snippet replacements(id: string)}
  {#each replacementsFor(id) as replacement (replacement.id)}
    <button onclick={() => draft.renameContexts((old) => (old === id ? replacement.id : old))}>
      Use {replacement.label}
    </button>
  {/each}
{/snippet}

{#each draft.contexts as id (id)}
  {const info = $derived(live.byId.get(id))}
  {const writtenFor = $derived(draft.servers.get(id))}
  {#if !info}
    <Banner
      tone="warning"
      headline={live.missingReason(id)}
      detail="Your text stays here, to be copied, or sent if the context comes back."
    >
      {@render replacements(id)}
    </Banner>
  {:else if writtenFor && writtenFor !== info.server}
    <Banner
      tone="warning"
      headline="This text was written when {live.labelOf(id)} led to another server"
      detail="That was {writtenFor}. It now leads to {info.server}."
    >
      {@render replacements(id)}
      <button onclick={() => draft.setServer(id, info.server)}>Use the new server</button>
    </Banner>
  {/if}
{/each}
