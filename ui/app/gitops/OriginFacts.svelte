<!-- The terms of a definition list that say where a GitOps object gets its manifests. -->
<script lang="ts">
  import type { Origin } from 'tauri-plugin-kubetend-api';
  import CutName from '../detail/CutName.svelte';
  import { shortenHashes } from './resources.js';

  let { origin }: { origin: Origin } = $props();
  const facts = $derived(
    Object.entries({ Repository: origin.repository, Path: origin.path, Chart: origin.chart }).filter(
      ([, text]) => text,
    ),
  );
</script>

{#each facts as [name, text] (name)}
  <dt>{name}</dt>
  <dd><CutName name={text} /></dd>
{/each}
{#if origin.revision}
  <dt>Revision</dt>
  <dd class="clip" title={origin.revision}>{shortenHashes(origin.revision)}</dd>
{/if}

<style>
  dt {
    padding-left: var(--s3);
  }
</style>
