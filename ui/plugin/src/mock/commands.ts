/** The commands that the mock answers. */

import type * as T from '../api/index.js';
import { itemOf, logs, subscription, terminal, view, type Stream } from './streams.js';
import { refusal, type Connection, type World } from './world.js';

const SOURCE = '/mock/kubeconfig';

function contextInfo(world: World, id: string): T.ContextInfo {
  const production = world.cluster(id).isProduction;
  return {
    ...{ id, name: id, label: id, alias: null, family: null, cluster: id, user: id, namespace: '' },
    ...{ server: 'https://mock.invalid', source: SOURCE, standalone: false, login: 'token', terminalLogin: false },
    ...{ expiresAt: null, problem: null, production, productionNamespaces: [], unlockedUntil: null },
    mark: { favourite: false, colour: production ? 'red' : null },
    lock: production ? 'production' : null,
  };
}

export function commandsOf(world: World): Record<string, (args: never) => unknown> {
  const streams = new Map<string, Stream>();
  type Id = { id: string };
  type Opening = Id & { keepStopped?: boolean };
  /** Those that were opened with `keepStopped`. */
  const resuming = new WeakSet<Stream>();
  const open = ({ id, keepStopped }: Opening, stream: Stream) => {
    streams.set(id, stream);
    if (keepStopped) resuming.add(stream);
  };
  const resumeContext = (context: string) => {
    for (const stream of streams.values()) if (resuming.has(stream)) stream.resume?.(context);
    world.changed();
  };
  world.listen('contexts-changed', (change) => (change as T.ContextsChanged).added.forEach(resumeContext));
  const stream = (id: string) => {
    const found = streams.get(id);
    if (!found) throw refusal('unknownSubscription', `there is no subscription "${id}"`);
    return found;
  };
  const tell = (id: string, what: (stream: Stream) => unknown) => void (what(stream(id)), world.changed());
  const stop = (which: (connection: Connection) => boolean) => ({ stopped: world.stop(which, 'user') });
  const stopOne = ({ id }: Id) => stop((connection) => connection.id === id);
  const query = ({ id, query }: Id & { query: object }) => tell(id, (it) => it.query?.(query));
  const list = (request: T.WatchRequest) => world.objects(request).map((entry) => itemOf(entry, request.shape));

  return {
    list_contexts: (): T.ContextList => ({
      currentContext: [...world.clusters.keys()][0] ?? '',
      contexts: [...world.clusters.keys()].sort().map((id) => contextInfo(world, id)),
      problems: [],
      sources: [{ path: SOURCE, added: false, exists: true }],
    }),
    set_production({ context, production }: { context: string; production: T.Production }) {
      if (production === 'namespace') throw refusal('invalidArgument', `${context} names no namespace`);
      world.setProduction(context, production === 'cluster');
    },
    list_watchers: () => world.connections.filter(({ kind }) => kind === 'watch').map((it) => world.watcherInfo(it)),
    list_connections: () =>
      world.connections.map((connection): T.ConnectionInfo => {
        const [{ id, kind, startedAt, request }, { state, error }] = [connection, world.status(connection)];
        return {
          ...{ id, kind, startedAt, state, error, context: request.context, description: request.resource },
          ...{ isWatcher: kind === 'watch', traffic: null, earlierCredentials: false, forward: null, following: null },
        };
      }),
    stop_watcher: stopOne,
    stop_connection: stopOne,
    stop_context: ({ context }: { context: string }) => stop(({ request }) => request.context === context),
    // Only `addContext` mends a link.
    restart_watcher: () => ({ restarted: 1 }),
    restart_context: () => ({ restarted: 1 }),
    stop_all: () => stop(() => true),
    resume_context: ({ context }: { context: string }) => resumeContext(context),

    list,
    get: ({ name, ...request }: T.WatchRequest & { name: string }) =>
      list({ ...request, namespace: request.namespace ?? 'default' }).find((it) => it.object?.metadata.name === name),

    subscribe: (asked: Opening & { request: T.WatchRequest }) => {
      if (!asked.keepStopped) world.cluster(asked.request.context);
      open(asked, subscription(world, asked.request));
    },
    open_view: (asked: Opening & Parameters<typeof view>[1]) => open(asked, view(world, asked)),
    open_logs: (asked: Opening & Parameters<typeof logs>[1]) => open(asked, logs(world, asked)),
    open_terminal({ id, ...request }: Id & T.TerminalRequest) {
      if (world.clusters.get(request.context)?.isProduction)
        throw refusal('contextLocked', `${request.context} is locked, as it is production`);
      open({ id }, terminal(world, request));
    },
    query_view: query,
    query_logs: query,
    read_view: ({ id, rows }: Id & { rows: Parameters<T.View['rows']>[0] }) => stream(id).rows?.(rows),
    resume_view: ({ id, context }: Id & { context?: string }) => tell(id, (it) => it.resume?.(context)),
    write_terminal: ({ id, data }: Id & { data: string | number[] }) => tell(id, (it) => it.write?.(data)),
    resize_terminal: ({ id }: Id) => void stream(id),

    async poll({ id }: Id) {
      const polled = stream(id);
      while (streams.has(id)) {
        const update = polled.next();
        if (update) return update;
        await world.nextChange();
      }
    },
    unsubscribe({ id }: Id) {
      const connections = streams.get(id)?.connections ?? [];
      streams.delete(id);
      world.stop((connection) => connections.includes(connection), 'idle');
      world.changed();
    },
  };
}
