/** The mock's clusters, and the connections to them. */

import { KubetendError } from '../api/call.js';
import type * as T from '../api/index.js';

export const mockError = (code: T.ErrorCode, message: string) => new KubetendError({ code, message });

const keyOf = ({ metadata: { namespace, name } }: T.KubeObject) => (namespace ? `${namespace}/${name}` : name);

interface Cluster {
  resources: Map<string, Map<string, T.KubeObject>>;
  lines: { pod: string; text: string; at: number }[];
  /** When `cut` broke the connection, or null while it works. */
  cutAt: number | null;
  isProduction: boolean;
}

/** A watcher, a log or a terminal. */
export interface Connection {
  readonly id: string;
  readonly kind: T.ConnectionKind;
  readonly request: T.WatchRequest;
  readonly startedAt: number;
  stopReason: T.StopReason | null;
}

export class MockState {
  readonly clusters = new Map<string, Cluster>();
  connections: Connection[] = [];
  #listeners = new Set<{ name: string; handler: (payload: unknown) => void }>();
  #waiting: (() => void)[] = [];
  #lastId = 0;

  listen(name: string, handler: (payload: unknown) => void): () => void {
    const listener = { name, handler };
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  #emit<Name extends keyof T.Events>(name: Name, payload: T.Events[Name]) {
    for (const listener of this.#listeners) if (listener.name === name) listener.handler(payload);
  }

  /** Resolves at the next call of `changed`. A `poll` waits on this. */
  nextChange = () => new Promise<void>((wake) => this.#waiting.push(wake));
  /** Wakes every waiting `poll`. */
  changed = () => this.#waiting.splice(0).forEach((wake) => wake());

  cluster(context: string): Cluster {
    const cluster = this.clusters.get(context);
    if (!cluster) throw mockError('unknownContext', `there is no context named "${context}"`);
    return cluster;
  }

  addContext(context: string) {
    if (this.clusters.has(context)) return this.#setCutAt(context, null);
    this.clusters.set(context, { resources: new Map(), lines: [], cutAt: null, isProduction: false });
    this.#emitContextsChanged({ added: [context] });
  }

  removeContext(context: string) {
    this.cluster(context);
    const stopped = this.stop(({ request }) => request.context === context, 'contextRemoved');
    this.clusters.delete(context);
    this.#emitContextsChanged({ removed: [context], stopped: { [context]: stopped } });
  }

  setProduction(context: string, isProduction: boolean) {
    this.cluster(context).isProduction = isProduction;
    this.#emit('config-changed', null);
  }

  #emitContextsChanged(change: Partial<T.ContextsChanged>) {
    const none = { added: [], removed: [], changed: [], renamed: [], repointed: [], stopped: {}, ended: [] };
    this.#emit('contexts-changed', { ...none, ...change });
    this.#emit('config-changed', null);
  }

  cut(context: string) {
    this.stop(({ kind, request }) => kind === 'terminal' && request.context === context, 'cut');
    this.#setCutAt(context, Date.now());
  }

  #setCutAt(context: string, cutAt: number | null) {
    this.cluster(context).cutAt = cutAt;
    this.connections
      .filter(({ request }) => request.context === context)
      .forEach((connection) => this.#emitConnectionChanged(connection));
  }

  put(context: string, resource: string, object: T.KubeObject) {
    const { resources } = this.cluster(context);
    resources.set(resource, (resources.get(resource) ?? new Map()).set(keyOf(object), structuredClone(object)));
    this.changed();
  }

  delete(context: string, resource: string, key: string) {
    this.cluster(context).resources.get(resource)?.delete(key);
    this.changed();
  }

  log(context: string, pod: string, text: string) {
    this.cluster(context).lines.push({ pod, text, at: Date.now() });
    this.changed();
  }

  /** Returns the matching objects with their keys, sorted by key. A label selector may use only `key=value`. */
  objects({ context, resource, namespace, labelSelector }: T.WatchRequest): [string, T.KubeObject][] {
    const requiredLabels = (labelSelector ?? '').split(',').flatMap((term) => (term ? [term.split('=')] : []));
    const matches = ({ metadata }: T.KubeObject) =>
      (!namespace || !metadata.namespace || metadata.namespace === namespace) &&
      requiredLabels.every(([key = '', value]) => metadata.labels?.[key] === value);
    const all = [...(this.cluster(context).resources.get(resource) ?? [])];
    return all.filter(([, object]) => matches(object)).sort(([a], [b]) => (a < b ? -1 : 1));
  }

  /** A connection to an unknown context starts out stopped, and is not listed. */
  connect(kind: T.ConnectionKind, request: T.WatchRequest): Connection {
    const stopReason = this.clusters.has(request.context) ? null : ('contextRemoved' as const);
    const connection = { id: `mock-${++this.#lastId}`, kind, request, startedAt: Date.now(), stopReason };
    if (stopReason) return connection;
    this.connections.push(connection);
    this.#emitConnectionChanged(connection);
    return connection;
  }

  stop(shouldStop: (connection: Connection) => boolean, reason: T.StopReason): number {
    const stopped = this.connections.filter(shouldStop);
    this.connections = this.connections.filter((connection) => !stopped.includes(connection));
    for (const connection of stopped) {
      connection.stopReason = reason;
      this.#emitConnectionChanged(connection);
    }
    return stopped.length;
  }

  #emitConnectionChanged(connection: Connection) {
    const { id, kind, request, stopReason } = connection;
    if (kind !== 'watch') this.#emit('connections-changed', null);
    else if (stopReason) this.#emit('watcher-stopped', { id, ...request, reason: stopReason });
    else this.#emit('watcher-changed', this.watcherInfo(connection));
    this.changed();
  }

  status({ request, stopReason }: Connection): T.Status {
    const staleSince = stopReason ? null : this.cluster(request.context).cutAt;
    const runningState = staleSince ? 'retrying' : 'live';
    const state = stopReason ? 'stopped' : runningState;
    const error = staleSince ? { code: 'unreachable' as const, message: 'the link is cut' } : null;
    return { state, error, staleSince, nextRetryAt: null, login: null, expected: null, stopReason };
  }

  watcherInfo(connection: Connection): T.WatcherInfo {
    const { id, request, startedAt } = connection;
    const objects = this.objects(request);
    return {
      id,
      startedAt,
      objects: objects.length,
      bytes: JSON.stringify(objects).length,
      subscribers: 1,
      subscriberNames: ['page'],
      pinned: false,
      idleStopAt: null,
      reconnects: 0,
      lastError: null,
      activity: [],
      ...request,
      ...this.status(connection),
    };
  }
}
