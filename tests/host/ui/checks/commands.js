// The plain commands.
import { count, expect, failure, LIVE, recent, some, text, until } from './expect.js';

export async function* contexts({ api, home, server }) {
  const source = `${home}config`;
  const a = { id: 'a', name: 'a', cluster: 'a', user: 'a', namespace: '', server, source, standalone: false };
  const login = { login: 'token', expiresAt: null, problem: null, mark: { favourite: false, colour: null } };
  expect(await api.listContexts(), {
    currentContext: 'a',
    contexts: [{ ...a, ...login }, { id: 'b' }],
    problems: [],
    sources: [{ path: source, added: false, exists: true }],
  });
  yield 'config delete-cluster b';
  await until(api.listContexts, { contexts: [{}, { problem: text }], problems: [{ source, message: text }] });
}

export async function reads({ api, namespace }) {
  const kind = { resource: 'deployments.apps', kind: 'Deployment', group: 'apps', version: 'v1' };
  const kinds = some({ ...kind, namespaced: true, shortNames: ['deploy'], watchable: true });
  expect(await api.listKinds('a'), { kinds, brokenGroups: [] });
  expect(await api.listKinds('a', true), { kinds });
  expect(await api.listNamespaces('a'), some(namespace));
  const connected = { version: (version) => version.startsWith('v1.'), latency: count };
  expect(await api.checkConnection('a'), { connected });
  expect(await api.revealSecret('a', namespace, 'key'), { password: 'open-sesame', binary: 'base64:/w==' });
  expect(await api.permittedCommands(), some('reveal_secret'));
}

export async function secrets({ api, namespace }) {
  const seen = [];
  for (const shape of ['table', 'objects']) {
    const request = { context: 'a', resource: 'secrets', namespace, shape };
    const { id } = await api.startWatcher(request);
    await until(() => api.listCached(id), [{}]);
    seen.push(await new Promise((done) => api.subscribe(request, done)));
    seen.push(await api.listCached(id), await api.getCached(id, `${namespace}/key`));
  }
  expect(seen.at(-1), { object: { data: { password: '', binary: '' } } });
  expect(JSON.stringify(seen), (all) => !all.includes('open-sesame') && !all.includes('b3Blbi1zZXNhbWU'));
}

export async function errors({ api }) {
  expect(await failure(api.listNamespaces('none')), { code: 'unknownContext', message: text });
  expect(await failure(api.startWatcher({ context: 'none', resource: 'pods' })), { code: 'unknownContext' });
  expect(await failure(api.startWatcher({ context: 'a' })), { code: 'invalidArgument', message: text });
  for (const shape of ['logs', 'exec']) {
    expect(await failure(api.startWatcher({ context: 'a', resource: 'pods', shape })), { code: 'invalidArgument' });
  }
  expect(await failure(api.edit({ action: 'apply', context: 'a' })), { code: 'invalidArgument' });
  expect(await failure(api.listCached('none')), { code: 'notFound' });
  expect(await failure(api.edit({ action: 'rename', context: 'a', name: 'b' })), { code: 'conflict' });
}

export async function watchers({ api, namespace }) {
  const selectors = { labelSelector: 'app', fieldSelector: 'metadata.name!=db' };
  const request = { context: 'a', resource: 'pods', namespace, ...selectors };
  const described = { ...request, shape: 'objects', pinned: true, startedAt: recent, idleStopAt: null };
  const { id } = expect(await api.startWatcher(request), { ...described, id: text, state: text });
  const figures = { objects: 1, bytes: (bytes) => bytes > 0, reconnects: 0, activity: (list) => list.every(count) };
  const users = { subscribers: 0, subscriberNames: [] };
  await until(api.listWatchers, [{ id, ...described, ...LIVE, ...figures, ...users, lastError: null }]);
  const metadata = { name: 'web', namespace, uid: text, labels: { app: 'web' }, managedFields: undefined };
  const web = { key: `${namespace}/web`, object: { apiVersion: 'v1', kind: 'Pod', metadata } };
  expect(await api.listCached(id), [web]);
  expect([await api.getCached(id, web.key), await api.getCached(id, 'none')], [web, null]);
  await api.stopAll();
  expect(await api.history(), some({ id: count, at: recent, context: 'a', message: text }));
}

export async function stops({ api, namespace }) {
  const start = (context, resource) => api.startWatcher({ context, resource, namespace });
  const [{ id }] = [await start('a', 'pods'), await start('a', 'deploy'), await start('b', 'pods')];
  expect(await api.restartWatcher(id), { restarted: 1 });
  expect(await api.restartContext('a'), { restarted: 2 });
  expect(await api.restartAll(), { restarted: 3 });
  expect([await api.stopWatcher(id), await api.stopWatcher(id)], [{ stopped: 1 }, { stopped: 0 }]);
  expect([await api.stopContext('a'), await api.stopAll()], [{ stopped: 1 }, { stopped: 1 }]);
  expect(await api.listWatchers(), []);
}

export async function marks({ api }) {
  for (const colour of ['red', 'amber', 'green', 'blue', 'purple', null]) {
    const mark = { favourite: !!colour, colour };
    expect(await api.setMark('b', mark), null);
    expect(await api.listContexts(), { contexts: [{}, { mark }] });
  }
}

export async function edits({ api }) {
  expect(await api.previewDelete(['a']), { watchers: 0, clusters: ['a'], users: ['a'] });
  const records = [];
  for (const edit of [
    { action: 'rename', context: 'b', name: 'c' },
    { action: 'setNamespace', context: 'c', namespace: 'shop' },
    { action: 'makeCurrent', context: 'c' },
    { action: 'delete', contexts: ['a'], prune: true },
  ]) {
    records.unshift(expect(await api.edit(edit), { id: text, at: recent, summary: text }));
  }
  expect(await api.listContexts(), { currentContext: 'c', contexts: [{ id: 'c', namespace: 'shop' }] });
  expect(await api.listEdits(), records);
  for (const { id } of records) expect(await api.undoEdit(id), { id, at: recent, summary: text });
  expect(await api.listContexts(), { currentContext: 'a', contexts: [{ id: 'a' }, { id: 'b', namespace: '' }] });
}

export async function imports({ api, home }) {
  const server = 'https://other.invalid';
  const exec = { apiVersion: 'client.authentication.k8s.io/v1beta1', command: 'login', args: ['now'] };
  const pasted = JSON.stringify({
    contexts: [{ name: 'b', context: { cluster: 'b', user: 'b' } }],
    clusters: [{ name: 'b', cluster: { server } }],
    users: [{ name: 'b', user: { exec } }],
  });
  const entry = { name: 'b', clash: 'different', server: null, command: null, files: [] };
  const entries = [
    { ...entry, section: 'context' },
    { ...entry, section: 'cluster', server },
    { ...entry, section: 'user', command: ['login', 'now'] },
  ];
  const source = { text: pasted };
  const { digest } = expect(await api.previewImport(source), { digest: text, target: `${home}config`, entries });
  const choices = [
    { section: 'context', name: 'b', resolution: { rename: 'c' } },
    { section: 'cluster', name: 'b', resolution: 'replace' },
    { section: 'user', name: 'b', resolution: 'keep' },
  ];
  await api.edit({ action: 'import', source, digest, choices });
  expect(await api.listContexts(), { contexts: [{}, {}, { id: 'c', server, login: 'token' }] });
}

export async function sources({ api, home }) {
  const path = `${home}exported`;
  expect(await api.exportContext('b', path), null);
  expect(await api.previewImport({ file: path }), { entries: some({ section: 'context', name: 'b' }) });
  expect(await api.addSource(path), null);
  const contexts = some({ id: `${path}#b`, name: 'b', source: path, standalone: true });
  expect(await api.listContexts(), { contexts, sources: [{}, { path, added: true, exists: true }] });
  expect(await api.removeSource(path), null);
  expect(await api.listContexts(), { contexts: [{}, {}], sources: [{}] });
}
