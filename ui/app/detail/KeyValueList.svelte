<!-- Lists keys with text values, such as annotations or a ConfigMap's data. A long value is truncated. -->
<script lang="ts">
  import { bytes } from 'tauri-plugin-kubetend-api/svelte';
  import { copyWithNotice } from '../state/notices.svelte.js';

  interface Props {
    title: string;
    entries: [string, string][];
    /** Whether the values are base64. */
    isBinary?: boolean;
    /** The text to show for an empty value. */
    emptyText?: string;
  }

  const MAX_SHOWN_LENGTH = 4000;
  let { title, entries, isBinary = false, emptyText = '–' }: Props = $props();
  const sizeOf = (value: string) =>
    bytes(isBinary ? Math.floor((value.replace(/=+$/, '').length * 3) / 4) : new Blob([value]).size);
  const copyLabel = $derived(isBinary ? 'Copy as base64' : 'Copy all');
  const mayScroll = (value: string) => value.length > 200 || value.split('\n').length > 7;
</script>

{#if entries.length}
  <section class="stack">
    {#if title}<h3>{title}</h3>{/if}
    {#each entries as [key, value] (key)}
      <div>
        <div class="bar muted">
          <p class="prose grow">{key}</p>
          {#if isBinary || value.length > MAX_SHOWN_LENGTH}
            <span>{sizeOf(value)}</span>
            <button class="link" aria-label="{copyLabel}: {key}" onclick={() => copyWithNotice(value, key)}>
              {copyLabel}
            </button>
          {/if}
        </div>
        <!-- svelte-ignore a11y_no_noninteractive_tabindex (it scrolls by keyboard) -->
        {#if !isBinary}<pre class="prose" tabindex={mayScroll(value) ? 0 : undefined}>{value.length > MAX_SHOWN_LENGTH
              ? `${value.slice(0, MAX_SHOWN_LENGTH)}…`
              : value || emptyText}</pre>{/if}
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
