<!-- The patch that makes one object's change last, with the repository and the path where it belongs. -->
<script lang="ts">
  import type { Owner, Target } from 'tauri-plugin-kubetend-api';
  import { copy } from 'tauri-plugin-kubetend-api/svelte';
  import { watchOwners } from './owners.svelte.js';
  import { describeOrigin } from './resources.js';

  interface Props {
    object: Target;
    patch: string;
    /** Gets the object's nearest GitOps owner, or null once it is known that none can be found. */
    onowner: (owner: Owner | null) => void;
  }

  let { object, patch, onowner }: Props = $props();
  const insight = watchOwners(() => object);
  const owners = $derived((insight.answer?.owners ?? []).filter(({ status }) => status));
  const isFromChart = $derived(owners[0]?.origins.some(({ chart }) => chart) || owners[0]?.kind === 'HelmRelease');
  /** A chart's values are in the manifest of the object that installs it, and that comes from the next owner. */
  const origins = $derived(owners[isFromChart ? 1 : 0]?.origins ?? []);
  let isCopied = $state(false);

  $effect(() => {
    if (owners[0] || !insight.isLoading) onowner(owners[0] ?? null);
  });
</script>

<div class="stack">
  <div class="bar">
    <p class="grow prose">
      {#if isFromChart}
        To keep it for good, make the same change in the values of the {owners[0]?.kind}
        {owners[0]?.name}{#if origins.length}, in{/if}
      {:else}
        To keep it for good, commit {patch ? 'this' : 'the same change'} to {origins.length ? '' : 'its source'}
      {/if}
      <strong>{origins.map(describeOrigin).join(' or ')}</strong>
    </p>
    {#if patch}
      <button
        type="button"
        class="link"
        aria-label="Copy the patch for {object.name}"
        onclick={() => copy(patch).then(() => (isCopied = true))}
      >
        {isCopied ? 'Copied' : 'Copy'}
      </button>
    {/if}
  </div>
  <!-- svelte-ignore a11y_no_noninteractive_tabindex (it scrolls by keyboard) -->
  {#if patch}<pre tabindex="0">{patch}</pre>{/if}
</div>

<style>
  strong {
    font-weight: 600;
  }
  pre {
    max-height: 12em;
    margin: 0;
    padding: var(--s2);
    overflow: auto;
    border: 1px solid var(--line);
    border-radius: var(--radius);
    background: var(--bg);
    font: 12px/18px var(--mono);
  }
</style>
