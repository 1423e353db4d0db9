/** What the mock's subscriptions, views, logs and terminals send. */

import type * as T from '../api/index.js';
import { refusal, type Connection, type World } from './world.js';

export interface Stream {
  readonly connections: Connection[];
  /** Undefined if there is nothing new. */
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

/** Gives a value only when it differs from the last. */
function news<Value>(read: () => Value): () => Value | undefined {
  let last = '';
  return () => {
    const [value, before] = [read(), last];
    return (last = JSON.stringify(value)) === before ? undefined : value;
  };
}

const hasWords = (text: string, filter = '') =>
  filter
    .toLowerCase()
    .split(/\s+/)
    .every((word) => text.toLowerCase().includes(word));

/** One connection for each request, which can be started again. */
function resumable(world: World, kind: T.ConnectionKind, requests: T.WatchRequest[]) {
  const connections = requests.map((request) => world.connect(kind, request));
  const resume = (context?: string) =>
    connections.forEach(({ request, stopReason }, at) => {
      if (stopReason && (context ?? request.context) === request.context)
        connections[at] = world.connect(kind, request);
    });
  return { connections, resume };
}

export function subscription(world: World, request: T.WatchRequest): Stream {
  const { connections, resume } = resumable(world, 'watch', [request]);
  const connection = () => connections[0] as Connection;
  const state = news(() => ({
    items: connection().stopReason ? [] : world.objects(request).map((entry) => itemOf(entry, request.shape)),
    status: world.status(connection()),
  }));
  let sent: Map<string, string> | undefined;
  const next = (): T.Batch | undefined => {
    const [now, before] = [state(), sent];
    if (!now) return;
    const present = (sent = new Map(now.items.map((item) => [item.key, JSON.stringify(item)])));
    return {
      ...{ reset: !before, more: false, status: now.status, watcher: connection().id },
      upserted: now.items.filter(({ key }) => before?.get(key) !== present.get(key)),
      deleted: [...(before?.keys() ?? [])].filter((key) => !present.has(key)),
      columns: request.shape === 'table' ? COLUMNS : [],
    };
  };
  return { connections, resume, next };
}

export function view(
  world: World,
  asked: { resource: string; sources: T.ViewSource[]; query?: Partial<T.ViewQuery> },
): Stream {
  const requests = asked.sources.map(({ context, namespace }) => ({ context, namespace, resource: asked.resource }));
  const { connections, resume } = resumable(world, 'watch', requests);
  let { query = {} } = asked;
  const objectsOf = ({ request, stopReason }: Connection, labelSelector?: string) =>
    stopReason ? [] : world.objects({ ...request, labelSelector });
  const isSame = (a: T.RowId, b?: T.RowId | null) =>
    a.context === b?.context && a.namespace === b.namespace && a.name === b.name;

  function rows(): T.Row[] {
    const all = connections.flatMap((connection) =>
      objectsOf(connection, query.selector).map(([key, object]) => {
        const { name, namespace = '', uid = key } = object.metadata;
        const stale = !!world.status(connection).staleSince;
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
    const keyOf = ({ context, namespace, cells: [name, status] }: (typeof all)[number]) =>
      ({ '@context': context, '@namespace': namespace, Name: name, Status: status })[column] ?? '';
    return all
      .filter(({ context, namespace, cells }) => hasWords([context, namespace, ...cells].join(' '), query.filter))
      .sort((a, b) => keyOf(a).localeCompare(keyOf(b)) * (descending ? -1 : 1));
  }

  function frame(): T.Frame {
    const all = rows();
    const selected = all.findIndex((row) => isSame(row, query.selected));
    return {
      ...{ serial: query.serial ?? 0, columns: COLUMNS, isJudged: false, shift: 0, queryError: null },
      ...{ rows: all, start: 0, total: all.length, selectedIndex: selected < 0 ? null : selected },
      sources: connections.map((connection) => {
        const {
          id,
          request: { context, namespace },
        } = connection;
        return {
          context,
          namespace,
          watcher: id,
          status: world.status(connection),
          objects: objectsOf(connection).length,
        };
      }),
    };
  }

  return {
    connections,
    resume,
    next: news(frame),
    query: (next) => (query = next),
    rows: (which) =>
      Array.isArray(which)
        ? rows().filter((row) => which.some((id) => isSame(row, id)))
        : rows().slice(which.start, which.start + which.count),
  };
}

/** A workload's pods are those whose names begin with its own. */
export function logs(world: World, asked: T.LogRequest & { query?: Partial<T.LogQuery> }): Stream {
  const requests = asked.sources.map(({ context, namespace, selector }) => ({
    context,
    namespace,
    resource: 'pods',
    labelSelector: selector,
  }));
  const { connections, resume } = resumable(world, 'log', requests);
  let { query = {} } = asked;

  function podsOf({ request, stopReason }: Connection, source: number) {
    const [kind, name] = asked.sources[source]?.target?.split('/') ?? [];
    const fits = ({ metadata }: T.KubeObject) =>
      !name || (kind === 'pod' ? metadata.name === name : metadata.name.startsWith(`${name}-`));
    return stopReason ? [] : world.objects(request).filter(([, pod]) => fits(pod));
  }

  function frame(): T.LogFrame {
    const pods = connections.flatMap((connection, source) =>
      podsOf(connection, source).map(([key, { metadata }]) => ({
        followed: { source, pod: metadata.name, container: 'app' },
        printed: world.cluster(connection.request.context).lines.filter(({ pod }) => pod === key),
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
      ...{ lines, start: 0, total: lines.length, kept: kept.length },
      ...{ dropped: 0, isTail: false, unseen: 0, leftOut: 0, limit: pods.length },
      containers: pods.map(({ followed }) => ({ ...followed, state: 'following', reason: '' })),
      sources: connections.map((connection, source) => ({
        ...asked.sources[source],
        context: connection.request.context,
        status: world.status(connection),
        pods: podsOf(connection, source).length,
      })),
    };
  }

  return { connections, resume, next: news(frame), query: (next) => (query = next) };
}

/** It echoes what is typed, and ends at Ctrl-D. */
export function terminal(world: World, { context, namespace, pod }: T.TerminalRequest): Stream {
  const request = { context, namespace, resource: 'pods' };
  if (!world.objects(request).some(([, { metadata }]) => metadata.name === pod))
    throw refusal('notFound', `pods "${pod}" not found`);
  const connection = world.connect('terminal', request);
  const status = news(() => world.status(connection));
  let printed = '$ ';
  const next = (): T.TerminalUpdate | undefined => {
    if (!status() && !printed) return;
    const data = btoa(printed);
    printed = '';
    return {
      ...{ connection: connection.id, data, status: world.status(connection) },
      ...{
        exitCode: connection.stopReason === 'finished' ? 0 : null,
        tty: true,
        stdin: true,
        earlierCredentials: false,
      },
    };
  };
  const write = (data: string | number[]) => {
    const bytes = typeof data === 'string' ? new TextEncoder().encode(data) : data;
    const typed = Array.from(bytes, (byte) => String.fromCharCode(byte)).join('');
    if (typed === '\x04') world.stop((it) => it === connection, 'finished');
    else printed += typed.replaceAll('\r', '\r\n$ ');
  };
  return { connections: [connection], next, write };
}
