// For the tests: tries changes in and out of this window's scope, and reports how that went.
import { commitChange, previewChange, readObject, setLock } from './kubetend/index.js';

const object = (kind, namespace) => JSON.stringify({ apiVersion: 'v1', kind, metadata: { name: 'made', namespace } });
const apply = async (context, text) => commitChange((await previewChange(context, { action: 'apply', text })).token);
const attempts = [
  apply('a', object('ConfigMap', 'shop')),
  apply('b', object('Secret', 'shop')),
  apply('a', object('ConfigMap', 'default')),
  apply('a', object('Namespace', 'shop')),
  readObject('a', { resource: 'secrets', namespace: 'shop', name: 'any' }, true),
  setLock('a', false),
  previewChange('a', { action: 'helmUninstall', namespace: 'shop', name: 'any' }),
];
const payload = (await Promise.allSettled(attempts)).map(({ reason }) => reason?.code ?? 'ok').join(' ');
await window.__TAURI_INTERNALS__.invoke('plugin:event|emit', { event: 'probed', payload });
