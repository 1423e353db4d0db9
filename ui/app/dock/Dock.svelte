<script lang="ts">
  import { ContextName, count, Divider, Icon, live } from 'tauri-plugin-kubetend-api/svelte';
  import { shortcutLabel } from '../actions/keys.js';
  import { focus } from '../shell/focus.js';
  import MaximiseButton from '../shell/MaximiseButton.svelte';
  import PanelHost from '../shell/PanelHost.svelte';
  import TabStrip from '../shell/TabStrip.svelte';
  import { isProduction } from '../state/production.js';
  import ObjectName from './ObjectName.svelte';
  import {
    FilesPanel,
    LocalPanel,
    LoginPanel,
    LogPanel,
    NodeShellPanel,
    ShellPanel,
    type ObjectPanel,
    type Panel,
  } from '../state/dock.svelte.js';
  import { Draft } from '../state/draft.svelte.js';
  import { shell } from '../state/shell.svelte.js';
  import { preferences } from '../state/preferences.svelte.js';
  import { getWorkspace } from '../state/workspace.svelte.js';

  const { dock } = getWorkspace();
  const height = $derived(preferences.sizes.value.dock);
  const isMaximised = $derived(shell.maximised === 'dock');
  const PANEL_TITLES = { watchers: 'Inspector', forwards: 'Port-forwards', changes: 'Changes' };

  function nounOf(panel: LogPanel | ShellPanel | FilesPanel): string {
    if (panel instanceof ShellPanel) return panel.initialOptions.attach ? 'attachment' : 'shell';
    return panel instanceof LogPanel ? 'log' : 'files';
  }

  function iconOf(panel: ObjectPanel) {
    if (panel instanceof Draft) return 'pen';
    if (panel instanceof LogPanel) return 'lines';
    return panel instanceof FilesPanel ? 'folder' : 'prompt';
  }

  function tagOf(panel: ObjectPanel): string {
    if ('hasEnded' in panel && panel.hasEnded) return 'ended';
    return panel instanceof ShellPanel && panel.initialOptions.attach ? 'attached' : '';
  }

  /** Describes a panel in full, for tooltips and screen readers. */
  function nameOf(panel: Panel): string {
    if (typeof panel === 'string') return panel === 'watchers' ? 'Watchers' : PANEL_TITLES[panel];
    if (panel instanceof Draft)
      return `the editor “${panel.title}” of ${panel.contexts.map(live.labelOf).join(', ') || 'no context'}`;
    if (panel instanceof LoginPanel) return `the login to ${live.labelOf(panel.context)}`;
    if (panel instanceof LocalPanel)
      return `${panel.action ? `the action “${panel.title}”` : 'the local terminal'} of ${live.labelOf(panel.context)}`;
    if (panel instanceof NodeShellPanel) return `the shell on ${panel.node} of ${live.labelOf(panel.pod.context)}`;
    const namespace = panel.pod ? ` in ${panel.pod.namespace}` : '';
    return `the ${nounOf(panel)} of ${panel.title}${namespace} of ${panel.contexts.map(live.labelOf).join(', ')}`;
  }

  function close(panel: Panel) {
    dock.close(panel);
    if (!dock.current) focus('table');
  }
</script>

<section
  class={{ folded: dock.folded, maximised: isMaximised }}
  aria-label="Dock"
  data-region="dock"
  style:height={height && !dock.folded && !isMaximised ? `clamp(120px, ${height}px, 100% - 180px)` : undefined}
>
  {#if !dock.folded && !isMaximised}
    <Divider
      label="Height of the dock"
      edge="top"
      least={120}
      onresize={(dock) => preferences.sizes.update(() => ({ dock }))}
    />
  {/if}
  <div class="tab-bar">
    <TabStrip
      label="Dock"
      items={dock.panels}
      current={dock.current}
      {nameOf}
      rigid
      onselect={(panel) => dock.show(panel)}
      onclose={close}
    >
      {#snippet item(panel)}
        {#if typeof panel === 'string'}
          {PANEL_TITLES[panel]}
        {:else}
          {const [context, ...others] = $derived(panel.contexts)}
          <Icon name={iconOf(panel)} />
          <span class="pod"><ObjectName name={panel.title} /></span>
          {#if context && !others.length}<ContextName
              id={context}
            />{:else if context}{#if panel.contexts.some(isProduction)}<i class="swatch" data-colour="red"
              ></i>{/if}{count(others.length + 1, 'context')}{/if}
          {#if tagOf(panel)}<span class="tag muted">{tagOf(panel)}</span>{/if}
          {#if panel instanceof Draft && panel.isDirty}<span class="tag warning">draft</span>{/if}
        {/if}
      {/snippet}
    </TabStrip>
    <span class="grow"></span>
    {#if !dock.folded}<MaximiseButton part="dock" />{/if}
    <button
      class="quiet small"
      aria-label={dock.folded ? 'Unfold the dock' : 'Fold the dock'}
      title="Logs and shells keep running while the dock is folded ({shortcutLabel('Mod+j')})"
      onclick={() => dock.fold(!dock.folded)}
    >
      <Icon name={dock.folded ? 'up' : 'down'} />
    </button>
  </div>
  <div class="panels">
    {#each dock.panels as panel (panel)}
      {const isShown = $derived(dock.isShowing(panel))}
      <div class={['page', { covered: !isShown }]} role="tabpanel" aria-label={nameOf(panel)} inert={!isShown}>
        {#if panel === 'watchers'}
          <PanelHost section="watchers" />
        {:else if panel === 'forwards'}
          {#await import('../forwards/Forwards.svelte') then { default: Forwards }}<Forwards />{/await}
        {:else if panel === 'changes'}
          {#await import('../change/Changes.svelte') then { default: Changes }}<Changes {isShown} />{/await}
        {:else if panel instanceof Draft}
          {#await import('../editor/Editor.svelte') then { default: Editor }}<Editor draft={panel} />{/await}
        {:else if panel instanceof LoginPanel}
          {#await import('../terminal/Login.svelte') then { default: Login }}<Login {panel} />{/await}
        {:else if panel instanceof ShellPanel}
          {#await import('../terminal/Shell.svelte') then { default: Shell }}<Shell {panel} />{/await}
        {:else if panel instanceof NodeShellPanel}
          {#await import('../terminal/NodeShell.svelte') then { default: NodeShell }}<NodeShell {panel} />{/await}
        {:else if panel instanceof LocalPanel}
          {#await import('../terminal/Local.svelte') then { default: Local }}<Local {panel} />{/await}
        {:else if panel instanceof FilesPanel}
          {#await import('../files/FileBrowser.svelte') then { default: FileBrowser }}<FileBrowser {panel} />{/await}
        {:else}
          {#await import('./Log.svelte') then { default: Log }}<Log sources={panel.sources} />{/await}
        {/if}
      </div>
    {/each}
  </div>
</section>

<style>
  section {
    position: relative;
    display: flex;
    flex: none;
    flex-direction: column;
    height: clamp(120px, clamp(220px, 38vh, 420px), 100% - 180px);
    border-top: 1px solid var(--line);
    background: var(--bg);
  }
  .folded {
    height: auto;
  }
  .maximised {
    position: absolute;
    inset: 0;
    z-index: 4;
    height: auto;
    border: 0;
  }
  .panels {
    position: relative;
    flex: 1;
    overflow: hidden;
  }
  .page {
    position: absolute;
    inset: 0;
  }
  .pod {
    min-width: 0;
    max-width: 190px;
  }
  .pod + :global(.context-name) {
    flex: none;
    max-width: 180px;
  }
</style>
