/** Actions that open a log, a terminal, a file browser or a forward. */

import { showCustomLog } from '../dock/custom-log.js';
import { logSearch } from '../dock/log-search.js';
import { FilesPanel, LocalPanel, ShellPanel } from '../state/dock.svelte.js';
import { isCustom } from '../shell/kind-groups.js';
import { shell, type ObjectDialog } from '../state/shell.svelte.js';
import type { Workspace } from '../state/workspace.svelte.js';
import { kindFilter, requiresTable, requiresView, type Action, type ActionScope, type KindFilter } from './action.js';

const PODS = kindFilter('pods', ['pods']);
const KINDS_WITH_PODS = kindFilter('pods, workloads and Services', [
  ...['pods', 'services', 'replicationcontrollers', 'jobs.batch'],
  ...['deployments', 'statefulsets', 'daemonsets', 'replicasets'].map((name) => `${name}.apps`),
]);

/** A custom kind has pods if its rule file names them. That is known only once an object has been read. */
const KINDS_WITH_LOGS: KindFilter = {
  name: KINDS_WITH_PODS.name,
  has: (resource) => KINDS_WITH_PODS.has(resource) || isCustom(resource),
};

const openTerminal =
  (attach: boolean) =>
  ({ workspace, rows: [pod] }: ActionScope) =>
    pod && workspace.dock.show(new ShellPanel(pod, { attach }));

const openDialog =
  (dialog: ObjectDialog) =>
  ({ tab, rows: [id] }: ActionScope) =>
    id && shell.openObjectDialog(dialog, { resource: tab.place.resource, id });

export const ROW_STREAM_ACTIONS: Action[] = [
  {
    name: 'Logs',
    button: 'Logs',
    keys: ['l'],
    objects: { kinds: KINDS_WITH_LOGS, max: 100 },
    permission: 'open_logs',
    run({ workspace: { dock }, tab: { place }, rows }) {
      if (isCustom(place.resource)) showCustomLog(dock, place.resource, rows);
      else dock.showLogOf(place.resource, rows);
      logSearch.isExpected = true;
    },
  },
  {
    name: 'Logs in every ticked context',
    keys: ['Mod+Shift+l'],
    objects: { kinds: KINDS_WITH_PODS, max: 1 },
    permission: 'open_logs',
    unavailable: ({ tab }) => tab.place.contexts.length < 2 && 'Only one context is ticked',
    run({ workspace, tab: { place }, rows: [row] }) {
      if (!row) return;
      const rowInEachContext = place.contexts.map((context) => ({ ...row, context }));
      workspace.dock.showLogOf(place.resource, rowInEachContext);
    },
  },
  {
    name: 'Shell',
    button: 'Shell',
    keys: ['s'],
    objects: { kinds: PODS, max: 1 },
    permission: 'open_terminal',
    run: openTerminal(false),
  },
  {
    name: 'Node shell…',
    button: 'Shell',
    keys: ['s'],
    objects: { kinds: kindFilter('nodes', ['nodes']), max: 1 },
    permission: 'open_node_shell',
    run: openDialog('nodeShell'),
  },
  {
    name: 'Attach',
    keys: ['a'],
    objects: { kinds: PODS, max: 1 },
    permission: 'open_terminal',
    run: openTerminal(true),
  },
  {
    name: 'Forward a port…',
    button: 'Port-forward',
    keys: ['Shift+f'],
    objects: { kinds: KINDS_WITH_PODS, max: 1 },
    permission: 'start_forward',
    run: openDialog('forward'),
  },
  {
    name: 'Browse files',
    button: 'Files',
    keys: ['b'],
    objects: { kinds: PODS, max: 1 },
    permission: 'read_path',
    run: ({ workspace, rows: [pod] }) => pod && workspace.dock.show(new FilesPanel(pod)),
  },
  {
    name: 'Transfer files…',
    keys: ['t'],
    objects: { kinds: PODS, max: 1 },
    permission: 'copy_from_pod',
    run: openDialog('files'),
  },
];

/** Opens the user's shell with the tab's context and namespace. If several contexts are ticked, a menu asks which. */
export function openLocalTerminal({ tab, dock }: Workspace) {
  const { contexts, namespaces } = tab.place;
  const namespace = namespaces?.length === 1 ? namespaces[0] : undefined;
  const items = contexts.map((context) => ({
    label: context,
    context,
    run: () => dock.show(new LocalPanel(context, namespace)),
  }));
  if (items.length > 1) shell.openMenu('Open a terminal for', [items], document.querySelector('[data-terminal]'));
  else items[0]?.run();
}

export const GENERAL_STREAM_ACTIONS: Action[] = [
  {
    name: 'Local terminal',
    aliases: ['kubectl', 'terminal'],
    keys: ['!'],
    permission: 'open_local_terminal',
    unavailable: requiresView,
    run: ({ workspace }) => openLocalTerminal(workspace),
  },
  {
    name: 'Logs by labels…',
    keys: ['Mod+l'],
    permission: 'open_logs',
    unavailable: requiresTable,
    run: () => (shell.dialog = 'selector'),
  },
  {
    name: 'Port-forwards',
    aliases: ['pf'],
    keys: ['Shift+p'],
    permission: 'start_forward',
    checked: ({ workspace }) => workspace.dock.isShowing('forwards'),
    run: ({ workspace }) => workspace.dock.toggle('forwards'),
  },
];
