import { afterEach, expect, test } from 'vitest';
import * as api from '../plugin/src/api/index.js';
import { mockKubetend } from '../plugin/src/mock/index.js';

const pod = (name, labels) => ({ metadata: { namespace: 'shop', name, labels } });
const request = { context: 'staging', resource: 'pods' };
let mock;
const start = (commands) =>
  (mock = mockKubetend({ contexts: { staging: { pods: [pod('web', { app: 'web' }), pod('api')] } }, commands }));
afterEach(() => mock.restore());

test('a subscription gets the objects, their changes, and the end of its context', async () => {
  start();
  const [batches, events] = [[], []];
  await api.on('contexts-changed', ({ removed, stopped }) => events.push([removed, stopped]));
  await api.subscribe(request, ({ upserted, deleted, status }) =>
    batches.push([upserted.map(({ key }) => key), deleted, status.stopReason ?? status.state]),
  );
  const next = (...batch) => expect.poll(() => batches.at(-1)).toEqual(batch);
  await next(['shop/api', 'shop/web'], [], 'live');
  mock.put('staging', 'pods', pod('db'));
  mock.delete('staging', 'pods', 'shop/api');
  await next(['shop/db'], ['shop/api'], 'live');
  mock.cut('staging');
  await next([], [], 'retrying');
  mock.removeContext('staging');
  await next([], ['shop/db', 'shop/web'], 'contextRemoved');
  expect([events, await api.listWatchers()]).toEqual([[[['staging'], { staging: 1 }]], []]);
});

test('a view is filtered, sorted, stopped and resumed', async () => {
  start();
  let frame;
  const view = await api.openView({ resource: 'pods', sources: [{ context: 'staging' }] }, (next) => (frame = next));
  const shows = (...names) => expect.poll(() => frame?.rows.map(({ name }) => name)).toEqual(names);
  await shows('api', 'web');
  view.query({ sort: { column: 'Name', descending: true } });
  await shows('web', 'api');
  view.query({ filter: 'AP' });
  await shows('api');
  expect(await api.stopContext('staging')).toEqual({ stopped: 1 });
  await shows();
  await view.resume();
  await shows('api');
  await view.close();
  expect(await api.listConnections()).toEqual([]);
});

test('single reads take a namespace and a selector, and refuse an unknown context', async () => {
  start();
  expect((await api.list({ ...request, labelSelector: 'app=web' })).map(({ key }) => key)).toEqual(['shop/web']);
  expect((await api.get({ ...request, namespace: 'shop', name: 'api' })).object).toEqual(pod('api'));
  expect(await api.get({ ...request, name: 'api' })).toBeNull();
  await expect(api.list({ ...request, context: 'prod' })).rejects.toMatchObject({ code: 'unknownContext' });
});

test('a command that it lacks is refused by name, unless the test answers it', async () => {
  start({ list_namespaces: ({ context }) => [context] });
  await expect(api.listKinds('staging')).rejects.toMatchObject({ code: 'notPermitted', message: /list_kinds/ });
  expect(await api.listNamespaces('staging')).toEqual(['staging']);
  expect(mock.calls.at(-1)).toEqual({ command: 'list_namespaces', args: { context: 'staging' } });
  expect(await api.permittedCommands()).toContain('list_namespaces');
});

test('a terminal needs its pod, and a change its context', async () => {
  start();
  const opening = api.openTerminal({ context: 'staging', namespace: 'shop', pod: 'nope' }, () => {});
  await expect(opening).rejects.toMatchObject({ code: 'notFound' });
  expect(() => mock.put('prod', 'pods', pod('db'))).toThrow('there is no context named "prod"');
});

test('production is listed, and takes no shell until it is set off', async () => {
  start();
  const staging = async () => (await api.listContexts()).contexts[0];
  await api.setProduction('staging', 'cluster');
  expect(await staging()).toMatchObject({ production: true, lock: 'production' });
  const shell = api.openTerminal({ context: 'staging', namespace: 'shop', pod: 'web' }, () => {});
  await expect(shell).rejects.toMatchObject({ code: 'contextLocked' });
  await api.setProduction('staging', 'off');
  expect(await staging()).toMatchObject({ production: false, lock: null });
});
