<!-- The same element that other apps embed. Its code is loaded when it is first shown. -->
<script lang="ts">
  import type { KubetendPanel } from 'tauri-plugin-kubetend-api/panel';
  import { pickPath } from '../state/backend.js';
  import { shell } from '../state/shell.svelte.js';

  let { section, page }: { section: string; page?: string } = $props();
  let panel = $state<KubetendPanel>();
  const enter = () => panel?.shadowRoot?.querySelector<HTMLElement>('[role="tab"][aria-selected="true"]')?.focus();

  function prepare(panel: KubetendPanel) {
    [panel.pickPath, panel.logFile] = [pickPath, shell.logFile];
    requestAnimationFrame(enter);
  }
</script>

{#await import('tauri-plugin-kubetend-api/panel') then}
  <kubetend-panel bind:this={panel} {section} {page} {@attach prepare}></kubetend-panel>
{/await}

<style>
  kubetend-panel {
    height: 100%;
  }
</style>
