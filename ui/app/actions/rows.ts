/** Actions on rows. */

import { copy } from 'tauri-plugin-kubetend-api/parts/shared/clipboard.js';
import { count } from 'tauri-plugin-kubetend-api/parts/shared/format.js';
import { live } from 'tauri-plugin-kubetend-api/parts/shared/live.svelte.js';
import { textOf } from 'tauri-plugin-kubetend-api/table';
import { notices } from '../state/notices.svelte.js';
import { shell } from '../state/shell.svelte.js';
import { Visit } from '../state/visit.svelte.js';
import { withoutTable, type Action, type Scope } from './action.js';
import { COMPARE } from './insights.js';
import { kubectl, markdown, tsv, type Address } from './text.js';

function openPane({ tab, rows }: Scope, page = tab.page) {
  const row = shell.region === 'pane' || rows.length === 1 ? rows[0] : tab.table?.row;
  if (!row) return;
  if (shell.maximised === 'dock') shell.maximised = undefined;
  [tab.visit.opened, tab.visit.cursor, tab.page] = [row, row, page];
}

export const OPENING: Action[] = [
  { name: 'Open', keys: ['Enter'], objects: {}, inTable: true, run: openPane },
  { name: 'Summary', keys: ['d'], objects: {}, run: (scope) => openPane(scope, 'Summary') },
  { name: 'YAML', keys: ['y'], objects: {}, run: (scope) => openPane(scope, 'YAML') },
  { name: 'Events of the row', keys: ['Shift+e'], objects: {}, run: (scope) => openPane(scope, 'Events') },
  { name: 'History of the row', keys: ['h'], objects: {}, run: (scope) => openPane(scope, 'History') },
  COMPARE,
  {
    name: 'Open in a new tab',
    keys: ['Mod+Enter'],
    objects: { most: 10 },
    run: ({ workspace, tab, rows }) => rows.forEach((row) => workspace.open(Visit.of(tab.visit.arrangement, row))),
  },
];

export const SELECTING: Action[] = [
  {
    name: 'Select or unselect the row',
    keys: ['Space'],
    objects: {},
    inTable: true,
    run: ({ tab: { table } }) => table?.row && table.toggle(table.row),
  },
  {
    name: 'Select all rows',
    keys: ['Mod+a'],
    inTable: true,
    needs: 'read_view',
    unavailable: withoutTable,
    run: ({ tab }) => tab.table?.selectAll(),
  },
];

function addressOf(id: string): Address {
  const context = live.byId.get(id);
  if (!context) throw new Error(`${id} is not in the kubeconfig any more`);
  const own = shell.hasOwnFiles ? live.list.sources.filter(({ added }) => !added).map(({ path }) => path) : [];
  return { name: context.name, files: context.standalone ? [context.source] : own };
}

async function copyRows({ tab: { table }, rows: ids }: Scope, format: (table: string[][]) => string) {
  if (!table) return;
  const columns = table.columns.filter(({ shown }) => shown);
  const reading = table.rows(ids);
  const text = reading.then((rows) => {
    if (!rows.length) throw new Error('Nothing was copied: the table no longer has that row');
    const cells = rows.map((row) => columns.map((column) => textOf(row, column)));
    return format([columns.map(({ title }) => title), ...cells]);
  });
  await Promise.all([text, copy(text)]);
  const rows = await reading;
  notices.confirm(`Copied ${count(rows.length, 'row')}${rows.some(({ stale }) => stale) ? ', of a stale view' : ''}`);
}

export const COPYING: Action[] = [
  {
    name: 'Copy name',
    keys: ['Mod+c'],
    objects: {},
    async run({ rows }) {
      await copy(rows.map(({ name }) => name).join('\n'));
      notices.confirm(`Copied ${rows.length > 1 ? count(rows.length, 'name') : rows[0]?.name}`);
    },
  },
  { name: 'Copy as TSV', keys: ['Shift+t'], objects: {}, needs: 'read_view', run: (scope) => copyRows(scope, tsv) },
  {
    name: 'Copy as Markdown',
    keys: ['Shift+m'],
    objects: {},
    needs: 'read_view',
    run: (scope) => copyRows(scope, markdown),
  },
  {
    name: 'Copy kubectl command',
    keys: ['Shift+k'],
    objects: {},
    async run({ tab, rows }) {
      await copy(kubectl(tab.place.resource, rows, addressOf));
      notices.confirm('Copied the kubectl command');
    },
  },
];
