<!-- Named values of any length. Of a long one, only the start is drawn. -->
<script lang="ts">
  import { bytes } from 'tauri-plugin-kubetend-api/parts/shared/format.js';
  import { copyWithNotice } from '../state/notices.svelte.js';

  interface Props {
    title: string;
    entries: [string, string][];
    /** Whether the values are base64. */
    isBinary?: boolean;
    /** What stands for an empty value. */
    blank?: string;
  }

  const LONGEST = 4000;
  let { title, entries, isBinary = false, blank = '–' }: Props = $props();
  const sizeOf = (value: string) =>
    bytes(isBinary ? Math.floor((value.replace(/=+$/, '').length * 3) / 4) : new Blob([value]).size);
</script>

{#if entries.length}
  <section class="stack">
    {#if title}<h3>{title}</h3>{/if}
    {#each entries as [key, value] (key)}
      <div>
        <div class="bar muted">
          <p class="prose grow">{key}</p>
          {#if isBinary || value.length > LONGEST}
            <span>{sizeOf(value)}</span>
            <button class="link" aria-label="Copy {key}" onclick={() => copyWithNotice(value, key)}>
              {isBinary ? 'Copy as base64' : 'Copy all'}
            </button>
          {/if}
        </div>
        {#if !isBinary}<pre class="prose">{value.length > LONGEST
              ? `${value.slice(0, LONGEST)}…`
              : value || blank}</pre>{/if}
      </div>
    {/each}
  </section>
{/if}

<style>
  pre {
    max-height: 12em;
    overflow: auto;
  }
</style>
