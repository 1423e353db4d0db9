<!-- Each target gets a new screen, so that one pod's output never appears above another pod's prompt. -->
<script lang="ts">
  import PodTerminal from '../terminal/PodTerminal.svelte';
  import type { Controls, Target } from '../terminal/controls.js';
  import LocalTerminal from '../terminal/LocalTerminal.svelte';
  import NodeShell from '../terminal/NodeShell.svelte';
  import Login from '../terminal/Login.svelte';
  import type { ElementProps } from './base.js';

  let { target, ...link }: { target: Target } & ElementProps<Controls> = $props();
  const targetKey = $derived(JSON.stringify(target));
  let startEdge: HTMLElement;
  let endEdge: HTMLElement;

  /**
   * The Tab key goes to the program, so F6 moves the focus to an edge of the element, from where Tab continues. The
   * host page may move the focus further.
   */
  function leaveOnF6(event: KeyboardEvent) {
    if (event.key !== 'F6') return;
    const edge = event.shiftKey ? startEdge : endEdge;
    // In a shadow root, WebKit tabs onwards only from an element that is in the tab order.
    edge.tabIndex = 0;
    edge.addEventListener('blur', () => (edge.tabIndex = -1), { once: true });
    edge.focus();
  }
</script>

<div bind:this={startEdge} class="edge" tabindex="-1"></div>
<div class="page" role="presentation" onkeydown={leaveOnF6}>
  {#key targetKey}
    {#if target.type === 'login'}
      <Login context={target.request.context} {...link} />
    {:else if target.type === 'local'}
      <LocalTerminal request={target.request} {...link} />
    {:else if target.type === 'node'}
      <NodeShell request={target.request} {...link} />
    {:else}
      <PodTerminal request={target.request} {...link} />
    {/if}
  {/key}
</div>
<div bind:this={endEdge} class="edge" tabindex="-1"></div>

<style>
  .edge {
    outline: none;
  }
</style>
