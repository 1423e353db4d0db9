/** Actions that change a cluster. Each opens a preview, and none sends a change by itself. */

import type { Change } from 'tauri-plugin-kubetend-api';
import { live } from 'tauri-plugin-kubetend-api/parts/shared/live.svelte.js';
import { lockMenu } from '../change/locks.js';
import { access } from '../state/access.svelte.js';
import { Draft } from '../state/draft.svelte.js';
import { kinds } from '../state/kinds.svelte.js';
import { shell, type Asked } from '../state/shell.svelte.js';
import { among, type Action, type Kinds, type Scope } from './action.js';

const ROLLING = ['deployments', 'statefulsets', 'daemonsets'].map((name) => `${name}.apps`);
const JOBS = ['cronjobs.batch', 'jobs.batch'];
const WORKLOADS = among('Deployments, StatefulSets and DaemonSets', ROLLING);
const NODES = among('nodes', ['nodes']);
const MOST_ROWS = 200;

const readOnly = () => live.list.contexts[0]?.lock === 'readOnly' && 'The app was started with --read-only';
const forbidden =
  (action: Change['action']) =>
  ({ tab, rows }: Scope) =>
    readOnly() || access.whyNot(action, tab.place.resource, rows);

const previewed = (action: Asked['action'], verb: string, keys: Action['keys'], kinds?: Kinds): Action => ({
  name: `${verb}…`,
  keys,
  objects: { kinds, most: MOST_ROWS },
  needs: 'preview_change',
  unavailable: forbidden(action),
  run: ({ tab, rows }) =>
    ([shell.asked, shell.dialog] = [{ action, verb, resource: tab.place.resource, rows }, 'change']),
});

export const CHANGING: Action[] = [
  {
    name: 'Edit',
    keys: ['e'],
    objects: { most: 10 },
    needs: 'preview_change',
    unavailable: forbidden('edit'),
    run: ({ workspace, tab, rows }) => rows.forEach((row) => workspace.dock.edit(tab.place.resource, row)),
  },
  previewed('scale', 'Scale', ['Shift+s'], { name: 'kinds that have replicas', has: kinds.isScalable }),
  previewed('restart', 'Restart', ['r'], WORKLOADS),
  previewed(
    'setImage',
    'Set image',
    ['i'],
    among('pods and workloads', [...ROLLING, 'pods', 'replicasets.apps', 'replicationcontrollers', 'cronjobs.batch']),
  ),
  {
    ...previewed('rollback', 'Roll back', ['Shift+r'], WORKLOADS),
    name: 'History and roll back…',
    unavailable: ({ tab, rows }) => access.whyNot('history', tab.place.resource, rows),
  },
  previewed('pause', 'Pause', ['z'], among('Deployments', ['deployments.apps'])),
  previewed('run', 'Run now', ['r'], among('CronJobs', ['cronjobs.batch'])),
  previewed('suspend', 'Suspend', ['z'], among('CronJobs and Jobs', JOBS)),
  previewed('resume', 'Resume', ['Shift+z'], among('Deployments, CronJobs and Jobs', ['deployments.apps', ...JOBS])),
  previewed('cordon', 'Cordon', ['x'], NODES),
  previewed('uncordon', 'Uncordon', ['Shift+x'], NODES),
  previewed('drain', 'Drain', ['Shift+d'], NODES),
  previewed('delete', 'Delete', ['Mod+d', 'Delete']),
];

const withoutContext = ({ tab }: Scope) =>
  !tab.place.contexts.some((id) => live.byId.has(id)) && 'No context is ticked';

export const CHANGES: Action[] = [
  {
    name: 'Apply YAML or files…',
    keys: ['Shift+a'],
    needs: 'preview_change',
    unavailable: (scope) => readOnly() || withoutContext(scope),
    run({ workspace, tab: { place } }) {
      // Of several contexts, none is chosen for the user.
      const contexts = place.contexts.length === 1 ? place.contexts : [];
      workspace.dock.write(new Draft({ contexts, namespace: '' }));
    },
  },
  {
    name: 'Changes made, and undo',
    keys: ['u'],
    needs: 'list_changes',
    checked: ({ workspace }) => workspace.dock.shows('changes'),
    run: ({ workspace }) => workspace.dock.toggle('changes'),
  },
  {
    name: 'Lock or unlock…',
    keys: ['Shift+u'],
    needs: 'set_lock',
    unavailable: (scope) => readOnly() || withoutContext(scope),
    run: ({ tab }) => lockMenu(tab.place.contexts, document.querySelector('[data-locks]')),
  },
];
