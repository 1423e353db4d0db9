<!-- Chooses the revision that a release is rolled back to. -->
<script lang="ts">
  import { untrack } from 'svelte';
  import type { RowId } from 'tauri-plugin-kubetend-api';
  import { age, live, now } from 'tauri-plugin-kubetend-api/svelte';
  import type { Options } from '../change/options.js';
  import SourceWarnings from '../insight/SourceWarnings.svelte';
  import { LiveInsight } from '../state/insight.svelte.js';

  let { release, initialRevision, onchange }: Pick<Options, 'onchange'> & { release: RowId; initialRevision?: number } =
    $props();
  const insight = new LiveInsight<'release'>(() => ({ about: 'release', ...release }));
  const history = $derived(insight.answer?.history ?? []);
  let revision = $state(untrack(() => initialRevision));
  let reveal = $state(false);

  // The default is the last earlier revision that worked. It is chosen once, since the rollback itself adds a revision.
  $effect(() => {
    revision ??= history.slice(1).find(({ status }) => status === 'deployed' || status === 'superseded')?.revision;
  });
  $effect(() => onchange(revision === undefined ? undefined : { revision, reveal }));
</script>

<SourceWarnings {insight} />
<div class="bar wrap">
  <label class="grow">
    To revision
    <select class="grow" aria-label="Revision" bind:value={revision}>
      {#each history as { revision, status, chart, version, description, at } (revision)}
        <option value={revision}>
          {[revision, `${chart} ${version}`, status, description, at && `${age(now() - at)} ago`]
            .filter(Boolean)
            .join(' · ')}
        </option>
      {/each}
    </select>
  </label>
  {#if live.isPermitted('reveal_secret')}<label>
      <input type="checkbox" bind:checked={reveal} />Reveal values
    </label>{/if}
</div>
{#if revision === undefined && !insight.isLoading}<p class="muted">No earlier revision was deployed.</p>{/if}
