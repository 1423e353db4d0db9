/** Actions that open the insight pages (overview, problems, timeline, Helm, drift and GitOps), and the dialogs that answer other questions. */

import { live } from 'tauri-plugin-kubetend-api/svelte';
import type { InsightPage } from '../state/formats.js';
import { shell } from '../state/shell.svelte.js';
import { requiresView, type Action, type ActionScope } from './action.js';

const insightAction = (insight: InsightPage, name: string, key: string): Action => ({
  name,
  keys: [key],
  permission: 'open_insight',
  unavailable: requiresView,
  run: ({ tab }) => tab.openInsight(insight),
});

export const INSIGHT_ACTIONS: Action[] = [
  insightAction('overview', 'Overview', 'Shift+o'),
  insightAction('problems', 'Problems across kinds', '1'),
  insightAction('timeline', 'What changed', '2'),
  insightAction('helm', 'Helm releases', '3'),
  {
    ...insightAction('drift', 'Drift of this kind', '4'),
    unavailable: (scope) =>
      requiresView(scope) || (scope.tab.place.contexts.length < 2 && 'Tick at least two contexts'),
  },
  {
    name: 'Trace a URL…',
    keys: ['5'],
    permission: 'open_insight',
    unavailable: requiresView,
    run: () => shell.traceUrl(),
  },
  { ...insightAction('gitops', 'GitOps', '6'), aliases: ['Argo CD', 'Flux'] },
  { name: 'Time range…', keys: ['8'], run: () => (shell.dialog = 'timeRange') },
  {
    name: 'Export a handover…',
    keys: ['9'],
    permission: 'open_insight',
    unavailable: requiresView,
    run: () => (shell.dialog = 'handover'),
  },
  { name: 'Open a link…', keys: ['Mod+Shift+o'], run: () => shell.offerLink('') },
];

/** Asks about the target row, or else about the kind on screen. For a ServiceAccount, it asks what that can do. */
function askWhoCan({ tab: { visit }, rows: [row] }: ActionScope) {
  const { context = '', namespace } = row ?? visit.sources[0] ?? {};
  const { resource } = visit.place;
  const isAccount = row && resource === 'serviceaccounts';
  const subject = isAccount ? { kind: 'ServiceAccount' as const, namespace: row.namespace, name: row.name } : undefined;
  shell.openAccess({ context, verb: row ? 'get' : 'list', resource, namespace, name: row?.name, subject });
}

export const WHO_CAN_ACTION: Action = {
  name: 'Who can…',
  aliases: ['Access', 'RBAC'],
  keys: ['7'],
  permission: 'open_insight',
  unavailable: requiresView,
  run: askWhoCan,
};

/**
 * Compares two selected rows. For a single row, it opens a menu of other contexts, ticked ones first, in which to find
 * the object of the same name.
 */
function compare({ tab: { place, table }, rows: [row, other] }: ActionScope) {
  if (!row) return;
  const left = { ...row, resource: place.resource };
  if (other) return shell.openComparison(left, { ...other, resource: place.resource });
  const allContexts = new Set([...place.contexts, ...live.contexts.map(({ id }) => id)]);
  const contexts = [...allContexts].filter((id) => id !== row.context);
  const items = contexts.map((context) => ({
    label: live.labelOf(context),
    context,
    run: () => shell.openComparison(left, { ...left, context }),
  }));
  shell.openMenu('Compare with', [items], table?.selectedBox ?? document.querySelector('h1'));
}

export const COMPARE_ACTION: Action = {
  name: 'Compare…',
  keys: ['='],
  objects: { max: 2 },
  permission: 'open_insight',
  unavailable: ({ rows }) => rows.length < 2 && live.contexts.length < 2 && 'Select two rows',
  run: compare,
};
