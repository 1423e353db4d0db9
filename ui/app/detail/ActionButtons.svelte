<!-- Buttons for the commonest actions on the pane's object. -->
<script lang="ts">
  import type { RowId, RuleAction } from 'tauri-plugin-kubetend-api';
  import { live } from 'tauri-plugin-kubetend-api/svelte';
  import { appliesToKind, unavailableReason } from '../actions/action.js';
  import { requiresWritable } from '../actions/changes.js';
  import { BUILT_IN_ACTIONS, runAction } from '../actions/index.js';
  import { shortcutLabel } from '../actions/keys.js';
  import { isGitOps } from '../gitops/resources.js';
  import { isCustom } from '../shell/kind-groups.js';
  import { shell } from '../state/shell.svelte.js';
  import { getTab } from '../state/tab.svelte.js';
  import { getWorkspace } from '../state/workspace.svelte.js';

  const ORDER = [
    'Logs',
    'Shell',
    'Restart',
    'Roll back',
    'Run now',
    'Drain',
    'Sync',
    'Refresh',
    'Suspend',
    'Resume',
    'Scale',
    'Port-forward',
    'Files',
    'Edit keys',
    'Edit',
  ];
  const MAX_BUTTONS = 5;
  interface Props {
    id: RowId;
    hasPods: boolean;
    isSuspended: boolean;
    ruleActions: RuleAction[];
  }
  let { id, hasPods, isSuspended, ruleActions }: Props = $props();
  const workspace = getWorkspace();
  const tab = getTab();
  const { resource } = tab.place;
  const scope = $derived({ workspace, tab, rows: [id] });
  const actions = $derived.by(() => {
    // A custom kind has logs only if its rule names its pods.
    const hasLogs = hasPods || !isCustom(resource);
    const unfitting = [!hasLogs && 'Logs', !isSuspended && 'Resume', (isSuspended || !isGitOps(resource)) && 'Suspend'];
    const fitting = ORDER.flatMap((label) => BUILT_IN_ACTIONS.filter(({ button }) => button === label)).filter(
      (action) => appliesToKind(action, scope) && !unfitting.includes(action.button ?? ''),
    );
    // Edit comes last, and is always kept.
    return fitting.filter((_, index) => index < MAX_BUTTONS - 1 || index === fitting.length - 1);
  });
</script>

<div class="bar wrap" role="group" aria-label="Actions">
  {#each live.isPermitted('preview_change') ? ruleActions : [] as ruleAction (ruleAction.name)}
    <button
      disabled={!!requiresWritable()}
      title={requiresWritable() || ruleAction.description}
      onclick={() =>
        shell.openChange({ action: 'ruleAction', verb: ruleAction.name, resource, rows: [id], ruleAction })}
    >
      {ruleAction.name}
    </button>
  {/each}
  {#each actions as action (action.name)}
    {const reason = $derived(unavailableReason(action, scope))}
    <button
      disabled={!!reason}
      title={reason ?? `${action.name} (${shortcutLabel(action.keys[0])})`}
      onclick={() => runAction(action, scope)}
    >
      {action.button}
    </button>
  {/each}
</div>

<style>
  div {
    gap: 6px;
    color: var(--text);
  }
  button {
    padding: 0 10px;
  }
</style>
