/** Actions that change a cluster. Each opens a preview, and none sends a change by itself. */

import type { Change } from 'tauri-plugin-kubetend-api';
import { live } from 'tauri-plugin-kubetend-api/svelte';
import { lockMenu } from '../change/locks.js';
import { openCopy, openManifests, openSkeleton } from '../create/drafts.js';
import { GITOPS_RESOURCES } from '../gitops/resources.js';
import { access } from '../state/access.svelte.js';
import { kinds } from '../state/kinds.svelte.js';
import { shell, type RequestedChange } from '../state/shell.svelte.js';
import { kindFilter, requiresTable, type Action, type KindFilter, type ActionScope } from './action.js';

const ROLLOUT_RESOURCES = ['deployments', 'statefulsets', 'daemonsets'].map((name) => `${name}.apps`);
const SUSPENDABLE = ['cronjobs.batch', 'jobs.batch', ...GITOPS_RESOURCES];
const GITOPS = kindFilter('the objects of Argo CD and Flux', GITOPS_RESOURCES);
const WORKLOADS = kindFilter('Deployments, StatefulSets and DaemonSets', ROLLOUT_RESOURCES);
const NODES = kindFilter('nodes', ['nodes']);
const MAX_ROWS = 200;

export const requiresWritable = () =>
  live.list.contexts[0]?.lock === 'readOnly' && 'The app was started with --read-only';
const requiresAccess =
  (action: Change['action']) =>
  ({ tab, rows }: ActionScope) =>
    requiresWritable() || access.forbiddenReason(action, tab.place.resource, rows);

/** Builds an action that opens the change dialog for the target rows. */
const changeAction = (
  action: RequestedChange['action'],
  verb: string,
  keys: Action['keys'],
  kinds?: KindFilter,
): Action => ({
  name: `${verb}…`,
  keys,
  objects: { kinds, max: MAX_ROWS },
  permission: 'preview_change',
  unavailable: requiresAccess(action),
  run: ({ tab, rows }) => shell.openChange({ action, verb, resource: tab.place.resource, rows }),
});

export const ROW_CHANGE_ACTIONS: Action[] = [
  {
    name: 'Edit',
    button: 'Edit',
    keys: ['e'],
    objects: { max: 10 },
    permission: 'preview_change',
    unavailable: requiresAccess('edit'),
    run: ({ workspace, tab, rows }) => rows.forEach((row) => workspace.dock.edit(tab.place.resource, row)),
  },
  {
    name: 'Edit its keys…',
    button: 'Edit keys',
    keys: ['Shift+i'],
    objects: { kinds: kindFilter('ConfigMaps and Secrets', ['configmaps', 'secrets']), max: 1 },
    permission: 'preview_change',
    unavailable: requiresAccess('edit'),
    run: ({ tab, rows: [id] }) => id && shell.openObjectDialog('keyForm', { resource: tab.place.resource, id }),
  },
  {
    name: 'Create a copy…',
    keys: ['Shift+y'],
    objects: { max: 1 },
    permission: 'preview_change',
    unavailable: requiresWritable,
    run: ({ workspace, tab, rows: [row] }) => row && openCopy(workspace, tab.place.resource, row),
  },
  {
    ...changeAction('scale', 'Scale', ['Shift+s'], { name: 'kinds that have replicas', has: kinds.isScalable }),
    button: 'Scale',
  },
  { ...changeAction('restart', 'Restart', ['r'], WORKLOADS), button: 'Restart' },
  changeAction(
    'setImage',
    'Set image',
    ['i'],
    kindFilter('pods and workloads', [
      ...ROLLOUT_RESOURCES,
      'pods',
      'replicasets.apps',
      'replicationcontrollers',
      'cronjobs.batch',
    ]),
  ),
  {
    ...changeAction('rollback', 'Roll back', ['Shift+r'], WORKLOADS),
    name: 'History and roll back…',
    button: 'Roll back',
    unavailable: ({ tab, rows }) => access.forbiddenReason('history', tab.place.resource, rows),
  },
  changeAction('pause', 'Pause', ['z'], kindFilter('Deployments', ['deployments.apps'])),
  { ...changeAction('run', 'Run now', ['r'], kindFilter('CronJobs', ['cronjobs.batch'])), button: 'Run now' },
  { ...changeAction('sync', 'Sync', ['r'], GITOPS), aliases: ['Reconcile'], button: 'Sync' },
  { ...changeAction('refresh', 'Refresh', ['Shift+r'], GITOPS), name: 'Refresh its source…', button: 'Refresh' },
  {
    ...changeAction('suspend', 'Suspend', ['z'], kindFilter('CronJobs, Jobs and GitOps objects', SUSPENDABLE)),
    button: 'Suspend',
  },
  {
    ...changeAction(
      'resume',
      'Resume',
      ['Shift+z'],
      kindFilter('Deployments, CronJobs, Jobs and GitOps objects', ['deployments.apps', ...SUSPENDABLE]),
    ),
    button: 'Resume',
  },
  changeAction('cordon', 'Cordon', ['x'], NODES),
  changeAction('uncordon', 'Uncordon', ['Shift+x'], NODES),
  { ...changeAction('drain', 'Drain', ['Shift+d'], NODES), button: 'Drain' },
  changeAction('delete', 'Delete', ['Mod+d', 'Delete']),
];

const requiresContext = ({ tab }: ActionScope) =>
  !tab.place.contexts.some((id) => live.byId.has(id)) && 'No context is ticked';

export const GENERAL_CHANGE_ACTIONS: Action[] = [
  {
    name: 'Apply YAML or files…',
    keys: ['Shift+a'],
    permission: 'preview_change',
    unavailable: (scope) => requiresWritable() || requiresContext(scope),
    run: ({ workspace }) => openManifests(workspace),
  },
  {
    name: 'Apply a folder or a kustomization…',
    keys: ['Mod+o'],
    permission: 'preview_change',
    unavailable: (scope) => requiresWritable() || requiresContext(scope),
    run: () => (shell.dialog = 'folder'),
  },
  {
    name: 'Create an object of this kind…',
    aliases: ['New'],
    keys: ['Shift+n'],
    permission: 'preview_change',
    unavailable: (scope) => requiresWritable() || requiresTable(scope),
    run: ({ workspace }) => openSkeleton(workspace),
  },
  {
    name: 'Change history and undo',
    keys: ['u'],
    permission: 'list_changes',
    checked: ({ workspace }) => workspace.dock.isShowing('changes'),
    run: ({ workspace }) => workspace.dock.toggle('changes'),
  },
  {
    name: 'Lock or unlock…',
    keys: ['Shift+u'],
    permission: 'set_lock',
    unavailable: (scope) => requiresWritable() || requiresContext(scope),
    run: ({ tab }) => lockMenu(tab.place.contexts, document.querySelector('[data-locks]')),
  },
];
