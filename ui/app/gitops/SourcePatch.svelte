<!-- The patch that makes one object's change last, with the repository and the path where it belongs. -->
<script lang="ts">
  import type { Owner, Target } from 'tauri-plugin-kubetend-api';
  import { copy } from 'tauri-plugin-kubetend-api/svelte';
  import { watchOwners } from './owners.svelte.js';
  import { describeOrigin } from './resources.js';

  interface Props {
    object: Target;
    patch: string;
    isOpen: boolean;
    /** Gets the object's nearest GitOps owner, or null once it is known that none can be found. */
    onowner: (owner: Owner | null) => void;
  }

  let { object, patch, isOpen, onowner }: Props = $props();
  const insight = watchOwners(() => object);
  const owners = $derived((insight.answer?.owners ?? []).filter(({ status }) => status));
  const isFromChart = $derived(owners[0]?.origins.some(({ chart }) => chart) || owners[0]?.kind === 'HelmRelease');
  /** A chart's values are in the manifest of the object that installs it, and that comes from the next owner. */
  const source = $derived((owners[isFromChart ? 1 : 0]?.origins ?? []).map(describeOrigin).join(' or '));
  let isCopied = $state(false);

  $effect(() => {
    if (owners[0] || !insight.isLoading) onowner(owners[0] ?? null);
  });
</script>

{#snippet advice()}
  To keep it for good,
  {#if isFromChart}change the values of the {owners[0]?.kind} {owners[0]?.name}{source && ' in'}
  {:else}commit {patch ? 'this patch' : 'the same change'} to {source ? '' : 'its source'}{/if}
  <strong>{source}</strong>
{/snippet}

{#if patch}
  <div class="row">
    <details class="grow" open={isOpen}>
      <summary class="prose">{@render advice()}</summary>
      <!-- svelte-ignore a11y_no_noninteractive_tabindex (it scrolls by keyboard) -->
      <pre tabindex="0">{patch}</pre>
    </details>
    <button
      type="button"
      class="link"
      aria-label="Copy the patch for {object.name}"
      onclick={() => copy(patch).then(() => (isCopied = true))}
    >
      {isCopied ? 'Copied' : 'Copy'}
    </button>
  </div>
{:else}<p class="prose">{@render advice()}</p>{/if}

<style>
  .row {
    display: flex;
    gap: var(--s2);
    align-items: baseline;
  }
  summary {
    cursor: pointer;
  }
  strong {
    font-weight: 600;
  }
  pre {
    max-height: 12em;
    margin: var(--s1) 0 0;
    padding: var(--s2);
    overflow: auto;
    border: 1px solid var(--line);
    border-radius: var(--radius);
    background: var(--bg);
    font: 12px/18px var(--mono);
  }
</style>
