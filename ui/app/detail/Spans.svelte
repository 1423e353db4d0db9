<script lang="ts">
  import { mark, type Span } from './highlight.js';

  /** A longer line would take the webview seconds to lay out. Copy and Save give all of it. */
  const LONGEST = 4000;
  let { spans, search }: { spans: Span[]; search: string } = $props();
  const shortened = $derived(
    spans.map((span) => (span.text.length > LONGEST ? { ...span, text: `${span.text.slice(0, LONGEST)}…` } : span)),
  );
</script>

{#each mark(shortened, search) as { text, kind, found }, index (index)}<svelte:element
    this={found ? 'mark' : 'span'}
    class={kind}
  >
    {text}
  </svelte:element>{/each}

<style>
  .key {
    color: var(--blue);
  }
  .literal {
    color: var(--purple);
  }
</style>
