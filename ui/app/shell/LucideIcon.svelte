<!-- One icon of the Lucide set. -->
<script lang="ts">
  import { createElement, type IconNode } from 'lucide';

  let { icon }: { icon: IconNode } = $props();
</script>

<svg
  class="icon"
  viewBox="0 0 24 24"
  aria-hidden="true"
  {@attach (svg: SVGElement) => svg.replaceChildren(...createElement(icon).children)}
></svg>

<style>
  svg {
    stroke-width: 2;
  }
</style>
