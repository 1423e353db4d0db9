// For the tests: listens to every event of the plugin, and reports what it has heard when it is asked.
import { on } from './kubetend/index.js';

const { invoke, transformCallback, metadata } = window.__TAURI_INTERNALS__;
const listen = (event, target, handler) =>
  invoke('plugin:event|listen', { event, target, handler: transformCallback(handler) });
const { label } = metadata.currentWindow;
const heard = {};
const topics = ['contexts', 'config', 'watcher', 'connections', 'logins', 'changes'];
for (const name of [...topics.map((topic) => `${topic}-changed`), 'watcher-stopped']) {
  const hear = (payload) => (heard[name] ??= []).push(payload);
  // With the target Any; with that of another window; and one that has stopped listening.
  await on(name, hear);
  await listen(`kubetend://${name}`, { kind: 'AnyLabel', label: 'main' }, ({ payload }) => hear(payload));
  const stop = await on(name, hear);
  await stop();
}
await listen('report', { kind: 'Any' }, () =>
  invoke('plugin:event|emit', { event: 'heard', payload: { [label]: heard } }),
);
await invoke('plugin:event|emit', { event: 'probed', payload: 'listening' });
