<script lang="ts">
  import { untrack } from 'svelte';
  import { count, Icon, live, setHost, setTimeZone } from 'tauri-plugin-kubetend-api/svelte';
  import { explainForbidden } from './access/explain.js';
  import { handleKey, handleContextMenu } from './actions/input.js';
  import TabView from './browse/TabView.svelte';
  import UnfinishedDrains from './change/UnfinishedDrains.svelte';
  import Dock from './dock/Dock.svelte';
  import { logSearch } from './dock/log-search.js';
  import Dialogs from './shell/Dialogs.svelte';
  import { focus, trackFocusedRegion } from './shell/focus.js';
  import Logins from './shell/Logins.svelte';
  import Notices from './shell/Notices.svelte';
  import PanelHost from './shell/PanelHost.svelte';
  import Sidebar from './shell/Sidebar.svelte';
  import StatusBar from './shell/StatusBar.svelte';
  import { limitStyleCache } from './shell/styles.js';
  import TabBar from './shell/TabBar.svelte';
  import { setTitle } from './state/backend.js';
  import { draftStore } from './state/draft-store.svelte.js';
  import { notices } from './state/notices.svelte.js';
  import { preferences } from './state/preferences.svelte.js';
  import { quit } from './state/quit.svelte.js';
  import { shell } from './state/shell.svelte.js';
  import { setWorkspace, type Workspace } from './state/workspace.svelte.js';

  const props: { workspace: Workspace } = $props();
  const workspace = setWorkspace(untrack(() => props.workspace));
  setHost({
    showError: notices.showError,
    showNotice: notices.show,
    logIn: (context) => workspace.dock.logIn(context),
    explainForbidden,
  });
  // A maximised dock covers the tabs.
  const isCovered = $derived(shell.maximised === 'dock');

  $effect(() => workspace.save());
  $effect(() => workspace.saveDock());

  $effect.pre(() => {
    const { theme, density, timeZone } = preferences.appearance.value;
    Object.assign(document.documentElement.dataset, { theme, density });
    setTimeZone(timeZone);
  });

  $effect(() => {
    void [shell.dialog, shell.menu];
    limitStyleCache();
  });

  draftStore.load((drafts) => workspace.dock.restore(drafts)).catch(notices.showError);
  $effect(() => draftStore.setDrafts(workspace.dock.drafts.filter(({ isDirty }) => isDirty)));
  quit.subscribe(workspace.dock).catch(notices.showError);

  const title = $derived.by(() => {
    const { place, productionContexts, title } = workspace.tab;
    const { contexts } = place;
    if (!contexts.length) return 'Kubetend';
    const contextNames =
      contexts.length > 2 ? count(contexts.length, 'context') : contexts.map(live.labelOf).join(', ');
    return `Kubetend – ${productionContexts.length ? 'PRODUCTION – ' : ''}${contextNames} – ${title}`;
  });
  $effect(() => {
    document.title = title;
    setTitle(title).catch(notices.showError);
  });

  // With "Follow current-context" on, the tab switches whenever the kubeconfig's current-context changes.
  let lastCurrent = live.list.currentContext;
  $effect(() => {
    const current = live.list.currentContext;
    if (current !== lastCurrent && shell.followCurrent && live.byId.has(current))
      untrack(() => workspace.tab.openContext(current));
    lastCurrent = current;
  });

  /** Handles the mouse's back (3) and forward (4) buttons. */
  function handleHistoryButton({ button }: MouseEvent) {
    if (button > 2) workspace.tab.navigate(button === 3 ? -1 : 1);
  }

  function closeManager() {
    shell.managerPage = undefined;
    focus('table');
  }
</script>

<svelte:window
  onkeydown={(event) => handleKey(event, workspace)}
  oncontextmenu={handleContextMenu}
  onkubetend-error={({ detail }) => notices.showError(detail)}
  onkubetend-notice={({ detail }) => notices.show(detail)}
  onkubetend-login={({ detail }) => workspace.dock.logIn(detail)}
  onfocusin={trackFocusedRegion}
  onpointerdown={(event) => {
    logSearch.cancel();
    trackFocusedRegion(event);
  }}
  onmouseup={handleHistoryButton}
/>

<div class="app">
  <Sidebar />
  <main>
    <Logins />
    <UnfinishedDrains />
    <div class="parts">
      <div class="upper" inert={isCovered}>
        <TabBar />
        <div class="stage" data-region="table">
          <div class="content" inert={!!shell.managerPage}>
            {#key workspace.tab}<TabView tab={workspace.tab} />{/key}
          </div>
          {#if shell.managerPage}
            <section class="manager" aria-label="Context manager">
              <PanelHost section="contexts" page={shell.managerPage} />
              <button class="quiet" aria-label="Close Context manager" onclick={closeManager}>
                <Icon name="close" />
              </button>
            </section>
          {/if}
        </div>
      </div>
      {#if workspace.dock.current}<Dock />{/if}
    </div>
  </main>
  <StatusBar />
</div>

<Notices />
<Dialogs />

<style>
  .app {
    display: grid;
    grid-template: minmax(0, 1fr) auto / auto minmax(0, 1fr);
    height: 100%;
  }
  main,
  .parts,
  .upper,
  .stage {
    position: relative;
    display: flex;
    flex: 1;
    flex-direction: column;
    min-height: 0;
  }
  .content,
  .manager {
    position: absolute;
    inset: 0;
    display: flex;
    flex-direction: column;
    isolation: isolate;
    background: var(--bg);
  }
  .manager > button {
    position: absolute;
    top: 3px;
    right: var(--s2);
  }
</style>
