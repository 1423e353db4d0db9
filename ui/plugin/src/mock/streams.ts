/** What the mock's subscriptions, views, logs and terminals send. */

import type * as T from '../api/index.js';
import { mockError, type Connection, type MockState } from './state.js';

export interface Stream {
  readonly connections: Connection[];
  /** Returns the next update, or undefined if nothing has changed. */
  next(): unknown;
  query?(query: object): void;
  resume?(context?: string): void;
  rows?(which: Parameters<T.View['rows']>[0]): T.Row[];
  write?(data: string | number[]): void;
}

const COLUMNS = ['Name', 'Status'].map((name): T.Column => ({ id: name, name, wide: false }));

const cellsOf = ({ metadata, status }: T.KubeObject) => [
  metadata.name,
  (status as { phase?: string } | undefined)?.phase ?? '',
];

export const itemOf = ([key, object]: [string, T.KubeObject], shape?: T.Shape): T.Item => ({
  key,
  uid: object.metadata.uid ?? key,
  ...(shape === 'table' ? { cells: cellsOf(object) } : { object }),
});

/** Wraps `read` so that it returns undefined when the value equals the previous one. */
function whenChanged<Value>(read: () => Value): () => Value | undefined {
  let last = '';
  return () => {
    const value = read();
    const json = JSON.stringify(value);
    if (json === last) return undefined;
    last = json;
    return value;
  };
}

const hasWords = (text: string, filter = '') =>
  filter
    .toLowerCase()
    .split(/\s+/)
    .every((word) => text.toLowerCase().includes(word));

/** Opens a connection for each request. `resume` replaces the stopped ones of one context, or of all. */
function connectAll(mock: MockState, kind: T.ConnectionKind, requests: T.WatchRequest[]) {
  const connections = requests.map((request) => mock.connect(kind, request));
  const resume = (context?: string) =>
    connections.forEach(({ request, stopReason }, index) => {
      if (stopReason && (context ?? request.context) === request.context)
        connections[index] = mock.connect(kind, request);
    });
  return { connections, resume };
}

export function subscriptionStream(mock: MockState, request: T.WatchRequest): Stream {
  const { connections, resume } = connectAll(mock, 'watch', [request]);
  const connection = () => connections[0] as Connection;
  const changedSnapshot = whenChanged(() => ({
    items: connection().stopReason ? [] : mock.objects(request).map((entry) => itemOf(entry, request.shape)),
    status: mock.status(connection()),
  }));
  let sent: Map<string, string> | undefined;
  const next = (): T.Batch | undefined => {
    const snapshot = changedSnapshot();
    if (!snapshot) return;
    const previous = sent;
    const current = new Map(snapshot.items.map((item) => [item.key, JSON.stringify(item)]));
    sent = current;
    return {
      reset: !previous,
      more: false,
      status: snapshot.status,
      watcher: connection().id,
      upserted: snapshot.items.filter(({ key }) => previous?.get(key) !== current.get(key)),
      deleted: [...(previous?.keys() ?? [])].filter((key) => !current.has(key)),
      columns: request.shape === 'table' ? COLUMNS : [],
    };
  };
  return { connections, resume, next };
}

export function viewStream(
  mock: MockState,
  args: { resource: string; sources: T.ViewSource[]; query?: Partial<T.ViewQuery> },
): Stream {
  const requests = args.sources.map(({ context, namespace }) => ({ context, namespace, resource: args.resource }));
  const { connections, resume } = connectAll(mock, 'watch', requests);
  let { query = {} } = args;
  const objectsOf = ({ request, stopReason }: Connection, labelSelector?: string) =>
    stopReason ? [] : mock.objects({ ...request, labelSelector });
  const isSameRow = (a: T.RowId, b?: T.RowId | null) =>
    a.context === b?.context && a.namespace === b.namespace && a.name === b.name;

  function rows(): T.Row[] {
    const all = connections.flatMap((connection) =>
      objectsOf(connection, query.selector).map(([key, object]) => {
        const { name, namespace = '', uid = key } = object.metadata;
        const stale = !!mock.status(connection).staleSince;
        return {
          context: connection.request.context,
          namespace,
          name,
          uid,
          stale,
          cells: cellsOf(object),
          tone: 'plain' as const,
        };
      }),
    );
    const { column = '', descending = false } = query.sort ?? {};
    const sortKey = ({ context, namespace, cells: [name, status] }: (typeof all)[number]) =>
      ({ '@context': context, '@namespace': namespace, Name: name, Status: status })[column] ?? '';
    return all
      .filter(({ context, namespace, cells }) => hasWords([context, namespace, ...cells].join(' '), query.filter))
      .sort((a, b) => sortKey(a).localeCompare(sortKey(b)) * (descending ? -1 : 1));
  }

  function frame(): T.Frame {
    const all = rows();
    const selected = all.findIndex((row) => isSameRow(row, query.selected));
    return {
      serial: query.serial ?? 0,
      columns: COLUMNS,
      isJudged: false,
      shift: 0,
      queryError: null,
      rows: all,
      start: 0,
      total: all.length,
      selectedIndex: selected < 0 ? null : selected,
      sources: connections.map((connection) => {
        const { context, namespace } = connection.request;
        return {
          context,
          namespace,
          watcher: connection.id,
          status: mock.status(connection),
          objects: objectsOf(connection).length,
        };
      }),
    };
  }

  return {
    connections,
    resume,
    next: whenChanged(frame),
    query: (next) => (query = next),
    rows: (which) =>
      Array.isArray(which)
        ? rows().filter((row) => which.some((id) => isSameRow(row, id)))
        : rows().slice(which.start, which.start + which.count),
  };
}

/** A merged log. A pod counts as a workload's if its name begins with the workload's name. */
export function logStream(mock: MockState, args: T.LogRequest & { query?: Partial<T.LogQuery> }): Stream {
  const requests = args.sources.map(({ context, namespace, selector }) => ({
    context,
    namespace,
    resource: 'pods',
    labelSelector: selector,
  }));
  const { connections, resume } = connectAll(mock, 'log', requests);
  let { query = {} } = args;

  function podsOf({ request, stopReason }: Connection, source: number) {
    const [kind, name] = args.sources[source]?.target?.split('/') ?? [];
    const matchesTarget = ({ metadata }: T.KubeObject) =>
      !name || (kind === 'pod' ? metadata.name === name : metadata.name.startsWith(`${name}-`));
    return stopReason ? [] : mock.objects(request).filter(([, pod]) => matchesTarget(pod));
  }

  function frame(): T.LogFrame {
    const pods = connections.flatMap((connection, source) =>
      podsOf(connection, source).map(([key, { metadata }]) => ({
        followed: { source, namespace: metadata.namespace ?? '', pod: metadata.name, container: 'app' },
        printed: mock.cluster(connection.request.context).lines.filter(({ pod }) => pod === key),
      })),
    );
    const plain = { styled: null, fields: null, level: null, isNote: false, isContext: false };
    const kept = pods
      .flatMap(({ followed, printed }, origin) =>
        printed.map(({ at, text }) => ({ ...followed, ...plain, origin, at, text })),
      )
      .sort((a, b) => a.at - b.at)
      .map((line, id) => ({ ...line, id }));
    const lines = kept.filter(({ text }) => hasWords(text, query.filter));
    return {
      lines,
      start: 0,
      total: lines.length,
      kept: kept.length,
      dropped: 0,
      isTail: false,
      unseen: 0,
      leftOut: 0,
      limit: pods.length,
      containers: pods.map(({ followed }) => ({ ...followed, state: 'following', reason: '' })),
      sources: connections.map((connection, source) => ({
        ...args.sources[source],
        context: connection.request.context,
        status: mock.status(connection),
        pods: podsOf(connection, source).length,
      })),
    };
  }

  return { connections, resume, next: whenChanged(frame), query: (next) => (query = next) };
}

/** A terminal that echoes its input, and exits on Ctrl-D. */
export function terminalStream(mock: MockState, { context, namespace, pod }: T.TerminalRequest): Stream {
  const request = { context, namespace, resource: 'pods' };
  if (!mock.objects(request).some(([, { metadata }]) => metadata.name === pod))
    throw mockError('notFound', `pods "${pod}" not found`);
  const connection = mock.connect('terminal', request);
  const status = whenChanged(() => mock.status(connection));
  let printed = '$ ';
  const next = (): T.TerminalUpdate | undefined => {
    if (!status() && !printed) return;
    const data = btoa(printed);
    printed = '';
    return {
      connection: connection.id,
      data,
      status: mock.status(connection),
      exitCode: connection.stopReason === 'finished' ? 0 : null,
      tty: true,
      stdin: true,
      earlierCredentials: false,
    };
  };
  const write = (data: string | number[]) => {
    const bytes = typeof data === 'string' ? new TextEncoder().encode(data) : data;
    const typed = Array.from(bytes, (byte) => String.fromCharCode(byte)).join('');
    if (typed === '\x04') mock.stop((other) => other === connection, 'finished');
    else printed += typed.replaceAll('\r', '\r\n$ ');
  };
  return { connections: [connection], next, write };
}
