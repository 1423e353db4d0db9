<!-- The layout of a banner: a headline, an explanation, and the buttons that are passed as children. -->
<script lang="ts">
  import type { Snippet } from 'svelte';

  let { tone, headline, detail, children }: { tone: string; headline: string; detail: string; children?: Snippet } =
    $props();
</script>

<div class="banner bar {tone}" role="status">
  <div class="grow">
    <strong class="prose">{headline}</strong>
    {#if detail}<p class="prose">{detail}</p>{/if}
  </div>
  {@render children?.()}
</div>

<style>
  .banner {
    flex: none;
    flex-wrap: wrap;
    padding: var(--s2) var(--s4);
    border-bottom: 1px solid var(--line);
    background: color-mix(in srgb, currentColor 9%, var(--bg));
  }
  .banner > .grow {
    flex-basis: 240px;
  }
  .done strong,
  p,
  .banner :global(button) {
    color: var(--text);
  }
  strong {
    font-weight: 600;
  }
  p {
    max-height: 7em;
    overflow: auto;
  }
</style>
