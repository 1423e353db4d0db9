<!-- Renders whichever dialog and menu are open. -->
<script lang="ts">
  import { count } from 'tauri-plugin-kubetend-api/svelte';
  import NamespacePicker from '../browse/NamespacePicker.svelte';
  import SelectorDialog from '../dock/SelectorDialog.svelte';
  import Palette from '../palette/Palette.svelte';
  import { quit } from '../state/quit.svelte.js';
  import { saveGroup, saveView } from '../state/saved.js';
  import { shell } from '../state/shell.svelte.js';
  import { preferences } from '../state/preferences.svelte.js';
  import { getWorkspace } from '../state/workspace.svelte.js';
  import ColumnsDialog from '../browse/ColumnsDialog.svelte';
  import KeysHelp from './KeysHelp.svelte';
  import Menu from './Menu.svelte';
  import NameDialog from './NameDialog.svelte';
  import QuitDialog from './QuitDialog.svelte';

  const workspace = getWorkspace();
  const { tab } = $derived(workspace);
  const onclose = () => (shell.dialog = undefined);
</script>

{#if shell.dialog === 'palette'}
  <Palette {onclose} />
{:else if shell.dialog === 'keys'}
  <KeysHelp {onclose} />
{:else if shell.dialog === 'settings'}
  {#await import('../settings/Settings.svelte') then { default: Settings }}<Settings {onclose} />{/await}
{:else if shell.dialog === 'namespaces'}
  <NamespacePicker {onclose} />
{:else if shell.dialog === 'columns' && tab.table}
  <ColumnsDialog table={tab.table} resource={tab.place.resource} title={tab.title} {onclose} />
{:else if shell.dialog === 'forward' && shell.dialogObject}
  {#await import('../forwards/ForwardDialog.svelte') then { default: ForwardDialog }}
    <ForwardDialog {...shell.dialogObject} {onclose} />
  {/await}
{:else if shell.dialog === 'files' && shell.dialogObject}
  {#await import('../files/FilesDialog.svelte') then { default: FilesDialog }}
    <FilesDialog {...shell.dialogObject} {onclose} />
  {/await}
{:else if shell.dialog === 'nodeShell' && shell.dialogObject}
  {#await import('../terminal/NodeShellDialog.svelte') then { default: NodeShellDialog }}
    <NodeShellDialog id={shell.dialogObject.id} {onclose} />
  {/await}
{:else if shell.dialog === 'action' && shell.requestedAction}
  {#await import('../terminal/ActionDialog.svelte') then { default: ActionDialog }}
    <ActionDialog requested={shell.requestedAction} {onclose} />
  {/await}
{:else if shell.dialog === 'change' && shell.requestedChange}
  {#await import('../change/ChangeDialog.svelte') then { default: ChangeDialog }}
    <ChangeDialog asked={shell.requestedChange} {onclose} />
  {/await}
{:else if shell.dialog === 'helm' && shell.requestedHelmChange}
  {#await import('../helm/HelmDialog.svelte') then { default: HelmDialog }}
    <HelmDialog requested={shell.requestedHelmChange} {onclose} />
  {/await}
{:else if shell.dialog === 'undo' && shell.recordToUndo}
  {#await import('../change/UndoDialog.svelte') then { default: UndoDialog }}
    <UndoDialog record={shell.recordToUndo} {onclose} />
  {/await}
{:else if shell.dialog === 'compare' && shell.comparison}
  {#await import('../insight/CompareDialog.svelte') then { default: CompareDialog }}
    <CompareDialog left={shell.comparison.left} right={shell.comparison.right} {onclose} />
  {/await}
{:else if shell.dialog === 'url'}
  {#await import('../insight/UrlDialog.svelte') then { default: UrlDialog }}
    <UrlDialog initialUrl={shell.urlToTrace} {onclose} />
  {/await}
{:else if shell.dialog === 'keyForm' && shell.dialogObject}
  {#await import('../keys/KeysDialog.svelte') then { default: KeysDialog }}
    <KeysDialog {...shell.dialogObject} {onclose} />
  {/await}
{:else if shell.dialog === 'prepared' && shell.preparedChange}
  {#await import('../change/PreparedDialog.svelte') then { default: PreparedDialog }}
    <PreparedDialog prepared={shell.preparedChange} {onclose} />
  {/await}
{:else if shell.dialog === 'access' && shell.accessQuestion}
  {#await import('../access/AccessDialog.svelte') then { default: AccessDialog }}
    <AccessDialog initial={shell.accessQuestion} {onclose} />
  {/await}
{:else if shell.dialog === 'folder'}
  {#await import('../create/FolderDialog.svelte') then { default: FolderDialog }}
    <FolderDialog {onclose} />
  {/await}
{:else if shell.dialog === 'timeRange'}
  {#await import('../time/RangeDialog.svelte') then { default: RangeDialog }}
    <RangeDialog {onclose} />
  {/await}
{:else if shell.dialog === 'handover'}
  {#await import('../handover/HandoverDialog.svelte') then { default: HandoverDialog }}
    <HandoverDialog {onclose} />
  {/await}
{:else if shell.dialog === 'link'}
  {#await import('../handover/LinkDialog.svelte') then { default: LinkDialog }}
    <LinkDialog {onclose} />
  {/await}
{:else if shell.dialog === 'selector'}
  <SelectorDialog {onclose} />
{:else if shell.dialog === 'view'}
  <NameDialog
    title="Save this view"
    note="A view stores the contexts, kind, namespaces, filters and sort order."
    taken={preferences.views.value.views}
    onsave={(name) => saveView({ name, ...tab.visit.arrangement })}
    {onclose}
  />
{:else if shell.dialog === 'group'}
  <NameDialog
    title="Save as a group"
    note="One click on the group ticks these {count(tab.place.contexts.length, 'context')}."
    taken={preferences.groups.value.groups}
    onsave={(name) => saveGroup({ name, contexts: tab.place.contexts })}
    {onclose}
  />
{/if}
{#if quit.isDialogOpen}<QuitDialog />{/if}
{#if shell.menu}{#key shell.menu}<Menu menu={shell.menu} />{/key}{/if}
