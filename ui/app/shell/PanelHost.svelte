<!-- Hosts `kubetend-panel`, the element that other apps embed too. Its code is loaded when it is first shown. -->
<script lang="ts">
  import type { KubetendPanel } from 'tauri-plugin-kubetend-api/panel';
  import { pickPath } from '../state/backend.js';
  import { shell } from '../state/shell.svelte.js';
  import { getWorkspace } from '../state/workspace.svelte.js';

  let { section, page }: { section: string; page?: string } = $props();
  const workspace = getWorkspace();
  const [initialContext] = workspace.tab.place.contexts;
  let panel = $state<KubetendPanel>();
  const focusSelectedTab = () =>
    panel?.shadowRoot?.querySelector<HTMLElement>('[role="tab"][aria-selected="true"]')?.focus();

  function prepare(panel: KubetendPanel) {
    panel.pickPath = pickPath;
    panel.logFile = shell.logFile;
    requestAnimationFrame(focusSelectedTab);
  }
</script>

{#await import('tauri-plugin-kubetend-api/panel') then}
  <kubetend-panel bind:this={panel} {section} {page} initial-context={initialContext} {@attach prepare}
  ></kubetend-panel>
{/await}

<style>
  kubetend-panel {
    height: 100%;
  }
</style>
