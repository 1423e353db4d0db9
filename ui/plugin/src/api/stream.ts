import { call } from './call.js';
import { latest, pull, type WatchOptions } from './pull.js';
import type { Batch, Frame, Row, RowId, Status, ViewQuery, ViewSource, WatchRequest } from './types.js';

/** Keeps a watcher running until it is closed, or its page goes. */
export interface Subscription {
  close(): Promise<void>;
}

/** A subscription to one watcher. */
export interface ItemSubscription extends Subscription {
  /** Starts its watcher again after a stop by hand. Only for one that was opened with `keepStopped`. */
  resume(): Promise<void>;
}

/** A live table whose rows stay in the backend. */
export interface View extends Subscription {
  /** Replaces the filter, the order and the window. */
  query(query: Partial<ViewQuery>): void;
  /** Rows beyond the window: by position, or those of a list that pass the filter. 10,000 at most. */
  rows(rows: { start: number; count: number } | RowId[]): Promise<Row[]>;
  /** Starts again the watchers that have stopped: those of one context, or all. */
  resume(context?: string): Promise<void>;
}

/**
 * Starts or joins a watcher. `onBatch` gets a snapshot and then the changes. If it returns a promise,
 * the next batch waits for that, and changes are merged meanwhile.
 */
export async function subscribe(
  request: WatchRequest,
  onBatch: (batch: Batch) => unknown,
  options: WatchOptions = {},
): Promise<ItemSubscription> {
  const { name, keepStopped } = options;
  const hasEnded = ({ state, stopReason }: Status) =>
    state === 'stopped' && !(keepStopped && (stopReason === 'user' || stopReason === 'contextRemoved'));
  const { id, close } = await pull<Batch>(
    {
      open: (id) => call('subscribe', { id, request, name, keepStopped }),
      deliver: onBatch,
      isLast: (batch) => hasEnded(batch.status) && !batch.more,
      mayReopen: (batch) => !batch || !hasEnded(batch.status),
    },
    options,
  );
  return { close, resume: () => call('resume_view', { id }) };
}

/** Opens one table over several contexts and namespaces. `onFrame` gets the rows near the query's window. */
export async function openView(
  view: { resource: string; sources: ViewSource[]; query?: Partial<ViewQuery> },
  onFrame: (frame: Frame) => unknown,
  options: WatchOptions = {},
): Promise<View> {
  const { name, keepStopped } = options;
  let wanted = view.query;
  const { id, close } = await pull<Frame>(
    {
      open(id, last) {
        const sources = last?.sources.map(({ context, namespace, status }) => ({
          context,
          namespace,
          stopped: !keepStopped && status.stopReason === 'user',
        }));
        return call('open_view', { ...view, sources: sources ?? view.sources, id, query: wanted, name, keepStopped });
      },
      deliver: onFrame,
      isLast: () => false,
      mayReopen: () => true,
    },
    options,
  );
  const send = latest((query: Partial<ViewQuery>) => call('query_view', { id, query }));
  return {
    close,
    query: (query) => send((wanted = query)),
    rows: (rows) => call('read_view', { id, rows }),
    resume: (context) => call('resume_view', { id, context }),
  };
}
