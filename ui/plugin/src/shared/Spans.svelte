<script lang="ts">
  import { mark, shortened, type Span } from './spans.js';

  let { spans, words, wraps = false }: { spans: Span[]; words: string[]; wraps?: boolean } = $props();
</script>

{#each shortened(mark(spans, words), wraps) as { text, kind, colour, background, found }, index (index)}<svelte:element
    this={found ? 'mark' : 'span'}
    class={kind}
    style:color={colour}
    style:background={found ? undefined : background}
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
  .bold {
    font-weight: 600;
  }
  .faint {
    color: var(--muted);
  }
  .italic {
    font-style: italic;
  }
  .underline {
    text-decoration: underline;
  }
</style>
