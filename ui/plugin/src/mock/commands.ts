/** The commands that the mock answers. */

import type * as T from '../api/index.js';
import { itemOf, logStream, subscriptionStream, terminalStream, viewStream, type Stream } from './streams.js';
import { mockError, type Connection, type MockState } from './state.js';

const SOURCE = '/mock/kubeconfig';

function contextInfo(mock: MockState, id: string): T.ContextInfo {
  const production = mock.cluster(id).isProduction;
  return {
    id,
    name: id,
    label: id,
    alias: null,
    family: null,
    cluster: id,
    user: id,
    namespace: '',
    server: 'https://mock.invalid',
    source: SOURCE,
    standalone: false,
    login: 'token',
    terminalLogin: false,
    expiresAt: null,
    problem: null,
    production,
    productionNamespaces: [],
    unlockedUntil: null,
    mark: { favourite: false, colour: production ? 'red' : null },
    lock: production ? 'production' : null,
  };
}

export function createCommands(mock: MockState): Record<string, (args: never) => unknown> {
  const streams = new Map<string, Stream>();
  type Id = { id: string };
  type OpenArgs = Id & { keepStopped?: boolean };
  /** The streams that were opened with `keepStopped`. */
  const resumable = new WeakSet<Stream>();
  const open = ({ id, keepStopped }: OpenArgs, stream: Stream) => {
    streams.set(id, stream);
    if (keepStopped) resumable.add(stream);
  };
  const resumeContext = (context: string) => {
    for (const stream of streams.values()) if (resumable.has(stream)) stream.resume?.(context);
    mock.changed();
  };
  mock.listen('contexts-changed', (change) => (change as T.ContextsChanged).added.forEach(resumeContext));
  const getStream = (id: string) => {
    const found = streams.get(id);
    if (!found) throw mockError('unknownSubscription', `there is no subscription "${id}"`);
    return found;
  };
  const updateStream = (id: string, update: (stream: Stream) => unknown) => {
    update(getStream(id));
    mock.changed();
  };
  const stop = (matches: (connection: Connection) => boolean) => ({ stopped: mock.stop(matches, 'user') });
  const stopOne = ({ id }: Id) => stop((connection) => connection.id === id);
  const query = ({ id, query }: Id & { query: object }) => updateStream(id, (stream) => stream.query?.(query));
  const list = (request: T.WatchRequest) => mock.objects(request).map((entry) => itemOf(entry, request.shape));

  return {
    list_contexts: (): T.ContextList => ({
      currentContext: [...mock.clusters.keys()][0] ?? '',
      contexts: [...mock.clusters.keys()].sort().map((id) => contextInfo(mock, id)),
      problems: [],
      sources: [{ path: SOURCE, added: false, exists: true }],
    }),
    set_production({ context, production }: { context: string; production: T.Production }) {
      if (production === 'namespace') throw mockError('invalidArgument', `${context} names no namespace`);
      mock.setProduction(context, production === 'cluster');
    },
    list_watchers: () =>
      mock.connections.filter(({ kind }) => kind === 'watch').map((watcher) => mock.watcherInfo(watcher)),
    list_connections: () =>
      mock.connections.map((connection): T.ConnectionInfo => {
        const { id, kind, startedAt, request } = connection;
        const { state, error } = mock.status(connection);
        return {
          id,
          kind,
          startedAt,
          state,
          error,
          context: request.context,
          description: request.resource,
          isWatcher: kind === 'watch',
          traffic: null,
          earlierCredentials: false,
          forward: null,
          following: null,
          loan: null,
        };
      }),
    stop_watcher: stopOne,
    stop_connection: stopOne,
    stop_context: ({ context }: { context: string }) => stop(({ request }) => request.context === context),
    // A restart does nothing here: only `addContext` restores a connection that `cut` has broken.
    restart_watcher: () => ({ restarted: 1 }),
    restart_context: () => ({ restarted: 1 }),
    stop_all: () => stop(() => true),
    resume_context: ({ context }: { context: string }) => resumeContext(context),

    list,
    get: ({ name, ...request }: T.WatchRequest & { name: string }) =>
      list({ ...request, namespace: request.namespace ?? 'default' }).find(
        (item) => item.object?.metadata.name === name,
      ),

    subscribe: (args: OpenArgs & { request: T.WatchRequest }) => {
      if (!args.keepStopped) mock.cluster(args.request.context);
      open(args, subscriptionStream(mock, args.request));
    },
    open_view: (args: OpenArgs & Parameters<typeof viewStream>[1]) => open(args, viewStream(mock, args)),
    open_logs: (args: OpenArgs & Parameters<typeof logStream>[1]) => open(args, logStream(mock, args)),
    open_terminal({ id, ...request }: Id & T.TerminalRequest) {
      if (mock.clusters.get(request.context)?.isProduction)
        throw mockError('contextLocked', `${request.context} is locked because it is production`);
      open({ id }, terminalStream(mock, request));
    },
    query_view: query,
    query_logs: query,
    read_view: ({ id, rows }: Id & { rows: Parameters<T.View['rows']>[0] }) => getStream(id).rows?.(rows),
    resume_view: ({ id, context }: Id & { context?: string }) => updateStream(id, (stream) => stream.resume?.(context)),
    write_terminal: ({ id, data }: Id & { data: string | number[] }) =>
      updateStream(id, (stream) => stream.write?.(data)),
    resize_terminal: ({ id }: Id) => void getStream(id),

    async poll({ id }: Id) {
      const polled = getStream(id);
      while (streams.has(id)) {
        const update = polled.next();
        if (update) return update;
        await mock.nextChange();
      }
    },
    unsubscribe({ id }: Id) {
      const connections = streams.get(id)?.connections ?? [];
      streams.delete(id);
      mock.stop((connection) => connections.includes(connection), 'idle');
      mock.changed();
    },
  };
}
