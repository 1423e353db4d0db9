// For the tests: tries the plugin from another window, and reports how that went.
import { stopWatcher, subscribe } from './kubetend/index.js';

const attempts = [stopWatcher('0'), subscribe({ context: 'a', resource: 'services' }, () => {})];
const payload = (await Promise.allSettled(attempts)).map(({ reason }) => reason?.code ?? 'ok').join(' ');
await window.__TAURI_INTERNALS__.invoke('plugin:event|emit', { event: 'probed', payload });
