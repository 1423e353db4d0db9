import { backend } from './backend.js';
import type { ContextsChanged, WatcherInfo, WatcherStopped } from './types.js';

/** Each event's payload. On the wire its name begins with `kubetend://`. */
export interface Events {
  /** Contexts were added, removed or changed, and the registry has acted on it. */
  'contexts-changed': ContextsChanged;
  /** The result of `listContexts` has changed. */
  'config-changed': null;
  /** A watcher started, or its status or subscribers changed. */
  'watcher-changed': WatcherInfo;
  /** A watcher stopped. */
  'watcher-stopped': WatcherStopped;
  /** A connection that is not a watcher started or stopped, or its state changed. */
  'connections-changed': null;
  /** The result of `listLogins` has changed. */
  'logins-changed': null;
  /** The result of `listChanges` has changed. */
  'changes-changed': null;
}

/** Listens to an event. Resolves to a function that stops listening. */
export function on<Name extends keyof Events>(
  name: Name,
  handler: (payload: Events[Name]) => void,
): Promise<() => void> {
  return backend.listen(name, (payload) => handler(payload as Events[Name]));
}
