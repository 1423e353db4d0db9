// Subscriptions and views without the package.
import { expect, failure, LIVE, recent, some, text, until } from './expect.js';

const invoke = (command, args) => window.__TAURI_INTERNALS__.invoke(`plugin:kubetend|${command}`, args);
const poll = (id, expected) => until(() => invoke('poll', { id }), expected);
const columns = (list) => some({ name: 'Name', wide: false })(list) && some({ name: 'Node', wide: true })(list);
const cells = (name) => (list) => list[0] === name && some(['', recent, ''])(list);

export async function subscription({ namespace }) {
  const [id, request] = ['items', { context: 'a', resource: 'pods', namespace, shape: 'table' }];
  await invoke('start_watcher', request);
  await until(() => invoke('list_watchers'), [LIVE]);
  expect(await invoke('subscribe', { id, request, name: 'mine' }), null);
  const upserted = ['db', 'web'].map((name) => ({ key: `${namespace}/${name}`, cells: cells(name) }));
  expect(await invoke('poll', { id }), { reset: true, upserted, deleted: [], more: false, columns, status: LIVE });
  expect(await invoke('list_watchers'), [{ subscriberNames: ['mine'] }]);
  await invoke('stop_all');
  await poll(id, { more: false, status: { state: 'stopped', stopReason: 'user' } });
  expect(await invoke('unsubscribe', { id }), null);
  expect(await failure(invoke('poll', { id })), { code: 'unknownSubscription' });
}

export async function view({ namespace }) {
  const [id, source] = ['table', { context: 'a', namespace }];
  expect(await invoke('open_view', { id, resource: 'pods', sources: [source], query: {}, name: 'mine' }), null);
  const row = (name, tone) => ({ ...source, name, tone, cells: cells(name), stale: false });
  const [db, web] = [row('db', 'bad'), row('web', 'good')];
  const sources = [{ ...source, watcher: text, status: LIVE, objects: 2 }];
  const place = { start: 0, total: 2, shift: 0, selectedIndex: null };
  await poll(id, { serial: 0, columns, rows: [db, web], ...place, sources, queryError: null });

  const query = {
    ...{ filter: '!nothing', selector: 'app', problemsOnly: false, wide: true, offset: 0, limit: 10, serial: 7 },
    ...{ sort: { column: 'Name', descending: true }, selected: { ...source, name: 'db' } },
  };
  expect(await invoke('query_view', { id, query }), null);
  await poll(id, { serial: 7, rows: [web, db], selectedIndex: 1 });
  await invoke('query_view', { id, query: { selector: 'app in (' } });
  await poll(id, { queryError: { code: 'invalidArgument', message: text } });

  await invoke('stop_all');
  await poll(id, { sources: [{ status: { state: 'stopped', stopReason: 'user' } }] });
  expect(await invoke('resume_view', { id, context: 'a' }), null);
  await poll(id, { sources });
  await invoke('unsubscribe', { id });
  expect(await failure(invoke('query_view', { id, query })), { code: 'unknownSubscription' });
}

export async function defaultName({ namespace }) {
  await invoke('subscribe', { id: 'items', request: { context: 'a', resource: 'pods', namespace, shape: 'table' } });
  await invoke('open_view', { id: 'table', resource: 'pods', sources: [{ context: 'a', namespace }] });
  await until(() => invoke('list_watchers'), [{ subscriberNames: some('main'), subscribers: 2 }]);
}

export async function login({ namespace }) {
  await invoke('start_watcher', { context: 'slow', resource: 'pods', namespace });
  const login = { command: text, output: (output) => output.includes('enter ABCD') };
  await until(() => invoke('list_watchers'), [{ login }]);
  await invoke('stop_all');
}
