// The events of contexts and watchers, in any order.
import { expect, LIVE, some, until } from './expect.js';

export async function* events({ api, namespace }) {
  const heard = { 'contexts-changed': [], 'config-changed': [], 'watcher-changed': [], 'watcher-stopped': [] };
  for (const [name, payloads] of Object.entries(heard)) await api.on(name, (payload) => payloads.push(payload));
  const hear = (name, payload) => until(() => heard[name], some(payload));
  const request = { context: 'b', resource: 'pods', namespace, shape: 'table' };
  const { id } = await api.startWatcher(request);
  await hear('watcher-changed', { id, ...request, ...LIVE, pinned: true, subscribers: 0 });
  yield 'config rename-context b c';
  const renamed = [{ from: 'b', to: 'c' }];
  await hear('contexts-changed', { added: ['c'], removed: ['b'], changed: [], renamed, stopped: { b: 1 } });
  const absent = { labelSelector: null, fieldSelector: null };
  await hear('watcher-stopped', { id, ...request, ...absent, reason: 'contextRemoved' });
  await hear('config-changed', null);
  yield 'config set-credentials a --token=other';
  await hear('contexts-changed', { added: [], removed: [], changed: ['a'] });
}

export async function unlisten({ api }) {
  const heard = { stopped: 0, kept: 0 };
  const stop = await api.on('config-changed', () => heard.stopped++);
  await stop();
  const before = heard.stopped;
  await api.on('config-changed', () => heard.kept++);
  await api.setMark('a', { favourite: true, colour: null });
  await until(
    () => heard.kept,
    (times) => times > 0,
  );
  expect(heard.stopped, before);
}
