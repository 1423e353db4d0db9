<!-- What a copy to a container would add and replace. -->
<script lang="ts">
  import type { UploadPreview } from 'tauri-plugin-kubetend-api';
  import { Banner, bytes, count } from 'tauri-plugin-kubetend-api/svelte';
  import Capped from '../change/Capped.svelte';
  import Diff from '../change/Diff.svelte';

  let { preview }: { preview: UploadPreview } = $props();
  const { path, exists, replaced, diff } = $derived(preview);
  const amount = $derived(`${count(preview.files, 'file')}, ${bytes(preview.bytes)}`);
  const effect = $derived.by(() => {
    if (diff === '') return 'Its content is the same.';
    if (replaced?.length === 0) return 'No file in it would be replaced.';
    if (replaced) return `${count(replaced.length, 'file')} in it would be replaced. That cannot be undone.`;
    return `${diff ? 'It' : 'Files of the same names'} would be replaced. That cannot be undone.`;
  });
</script>

{#snippet row(name: string)}<p class="prose">{name}</p>{/snippet}

{#if exists}
  <Banner tone="warning" headline="{path} already exists in the container" detail="{effect} The copy has {amount}." />
  {#if diff || replaced?.length}
    <!-- svelte-ignore a11y_no_noninteractive_tabindex (it scrolls by the keys) -->
    <div tabindex="0">
      {#if diff}<Diff {diff} />{:else}<Capped items={replaced ?? []} initialCount={20} noun="file" {row} />{/if}
    </div>
  {/if}
{:else}
  <Banner tone="good" headline="{path} would be created" detail="The copy has {amount}, and replaces nothing." />
{/if}

<style>
  div {
    flex: none;
    max-height: 24vh;
    overflow: auto;
  }
</style>
