/** Actions that open, select and copy rows. */

import { copy, count, live } from 'tauri-plugin-kubetend-api/svelte';
import { textOf } from 'tauri-plugin-kubetend-api/table';
import { notices } from '../state/notices.svelte.js';
import { shell } from '../state/shell.svelte.js';
import { Visit } from '../state/visit.svelte.js';
import { CHARTED } from '../usage/resources.js';
import { kindFilter, requiresTable, type Action, type ActionScope } from './action.js';
import { COMPARE_ACTION, WHO_CAN_ACTION } from './insights.js';
import { kubectl, markdown, tsv, type ContextLocation } from './text.js';

function openPane({ tab, rows }: ActionScope, page = tab.detailPage) {
  const row = shell.focusedRegion === 'pane' || rows.length === 1 ? rows[0] : tab.table?.row;
  if (!row) return;
  if (shell.maximised === 'dock') shell.maximised = undefined;
  tab.visit.opened = row;
  tab.visit.cursor = row;
  tab.detailPage = page;
}

export const OPEN_ACTIONS: Action[] = [
  { name: 'Open', keys: ['Enter'], objects: {}, onlyInTable: true, run: openPane },
  { name: 'Summary', keys: ['d'], objects: {}, run: (scope) => openPane(scope, 'Summary') },
  { name: 'YAML', keys: ['y'], objects: {}, run: (scope) => openPane(scope, 'YAML') },
  { name: 'Events of the row', keys: ['Shift+e'], objects: {}, run: (scope) => openPane(scope, 'Events') },
  { name: 'History of the row', keys: ['h'], objects: {}, run: (scope) => openPane(scope, 'History') },
  {
    name: 'Usage over time',
    aliases: ['Charts'],
    keys: ['Shift+v'],
    objects: { kinds: kindFilter('pods, workloads, nodes, namespaces and claims', CHARTED) },
    permission: 'open_usage',
    run: (scope) => openPane(scope, 'Usage'),
  },
  COMPARE_ACTION,
  WHO_CAN_ACTION,
  {
    name: 'Open in a new tab',
    keys: ['Mod+Enter'],
    objects: { max: 10 },
    run: ({ workspace, tab, rows }) => rows.forEach((row) => workspace.open(Visit.from(tab.visit.arrangement, row))),
  },
];

export const SELECTION_ACTIONS: Action[] = [
  {
    name: 'Select or unselect the row',
    keys: ['Space'],
    objects: {},
    onlyInTable: true,
    run: ({ tab: { table } }) => table?.row && table.toggle(table.row),
  },
  {
    name: 'Select all rows',
    keys: ['Mod+a'],
    onlyInTable: true,
    permission: 'read_view',
    unavailable: requiresTable,
    run: ({ tab }) => tab.table?.selectAll(),
  },
];

function locateContext(id: string): ContextLocation {
  const context = live.byId.get(id);
  if (!context) throw new Error(`${id} is not in the kubeconfig any more`);
  const commandLineFiles = shell.hasKubeconfigFlag
    ? live.list.sources.filter(({ added }) => !added).map(({ path }) => path)
    : [];
  return { name: context.name, files: context.standalone ? [context.source] : commandLineFiles };
}

async function copyRows({ tab: { table }, rows: ids }: ActionScope, format: (table: string[][]) => string) {
  if (!table) return;
  const columns = table.columns.filter(({ shown }) => shown);
  const pendingRows = table.rows(ids);
  const pendingText = pendingRows.then((rows) => {
    if (!rows.length) throw new Error('Nothing was copied: the table no longer has that row');
    const cells = rows.map((row) => columns.map((column) => textOf(row, column)));
    return format([columns.map(({ title }) => title), ...cells]);
  });
  // `copy` gets the promise, because the clipboard write must start during the key press or the click.
  await Promise.all([pendingText, copy(pendingText)]);
  const rows = await pendingRows;
  notices.confirm(`Copied ${count(rows.length, 'row')}${rows.some(({ stale }) => stale) ? ', of a stale view' : ''}`);
}

export const COPY_ACTIONS: Action[] = [
  {
    name: 'Copy name',
    keys: ['Mod+c'],
    objects: {},
    async run({ rows }) {
      await copy(rows.map(({ name }) => name).join('\n'));
      notices.confirm(`Copied ${rows.length > 1 ? count(rows.length, 'name') : rows[0]?.name}`);
    },
  },
  {
    name: 'Copy as TSV',
    keys: ['Shift+t'],
    objects: {},
    permission: 'read_view',
    run: (scope) => copyRows(scope, tsv),
  },
  {
    name: 'Copy as Markdown',
    keys: ['Shift+m'],
    objects: {},
    permission: 'read_view',
    run: (scope) => copyRows(scope, markdown),
  },
  {
    name: 'Copy kubectl command',
    keys: ['Shift+k'],
    objects: {},
    async run({ tab, rows }) {
      await copy(kubectl(tab.place.resource, rows, locateContext));
      notices.confirm('Copied the kubectl command');
    },
  },
];
