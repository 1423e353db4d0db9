<!-- Each request gets a screen of its own, so that no pod's text stands above another's prompt. -->
<script lang="ts">
  import type { TerminalRequest } from '../api/index.js';
  import Console from '../terminal/Console.svelte';
  import type { Controls } from '../terminal/controls.js';
  import Login from '../terminal/Login.svelte';
  import type { Link } from './base.js';

  let { request, ...link }: { request: TerminalRequest | { context: string } } & Link<Controls> = $props();
  const asked = $derived(JSON.stringify(request));
  let before: HTMLElement;
  let after: HTMLElement;

  /** Tab is the program's, so F6 leads to where Tab goes on from. The page may take it further. */
  function leave(event: KeyboardEvent) {
    if (event.key !== 'F6') return;
    const edge = event.shiftKey ? before : after;
    // In a shadow root, WebKit goes on only from an element that is in the order of Tab.
    edge.tabIndex = 0;
    edge.addEventListener('blur', () => (edge.tabIndex = -1), { once: true });
    edge.focus();
  }
</script>

<div bind:this={before} class="edge" tabindex="-1"></div>
<div class="page" role="presentation" onkeydown={leave}>
  {#key asked}
    {#if 'pod' in request}<Console {request} {...link} />{:else}<Login context={request.context} {...link} />{/if}
  {/key}
</div>
<div bind:this={after} class="edge" tabindex="-1"></div>

<style>
  .edge {
    outline: none;
  }
</style>
