import { latestSender, openStream, type WatchOptions } from './pull.js';
import * as commands from './stream-commands.js';
import type { Batch, Frame, Row, RowSelection, Status, ViewQuery, ViewSource, WatchRequest } from './types.js';

/** Keeps a watcher running until the subscription is closed or its page is unloaded. */
export interface Subscription {
  close(): Promise<void>;
}

/** A subscription to one watcher. */
export interface ItemSubscription extends Subscription {
  /** Restarts the watcher after a manual stop. The subscription must have been opened with `keepStopped`. */
  resume(): Promise<void>;
}

/** A live table whose rows stay in the backend. */
export interface View extends Subscription {
  /** Replaces the filter, the order and the window. */
  query(query: Partial<ViewQuery>): void;
  /** Reads up to 10,000 rows, in or outside the window: a range, or the listed rows that pass the filter. */
  rows(rows: RowSelection): Promise<Row[]>;
  /** Restarts the stopped watchers of one context, or of all. */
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
  const hasEnded = ({ state, stopReason }: Status) => {
    const mayResume = keepStopped && (stopReason === 'user' || stopReason === 'contextRemoved');
    return state === 'stopped' && !mayResume;
  };
  const { id, close } = await openStream<Batch>(
    {
      open: (id) => commands.subscribe(id, request, name, keepStopped),
      deliver: onBatch,
      isLast: (batch) => hasEnded(batch.status) && !batch.more,
      mayReopen: (batch) => !batch || !hasEnded(batch.status),
    },
    options,
  );
  return { close, resume: () => commands.resumeView(id) };
}

/** Opens one table over several contexts and namespaces. `onFrame` gets the rows near the query's window. */
export async function openView(
  view: { resource: string; sources: ViewSource[]; query?: Partial<ViewQuery> },
  onFrame: (frame: Frame) => unknown,
  options: WatchOptions = {},
): Promise<View> {
  const { name, keepStopped } = options;
  let currentQuery = view.query;
  const { id, close } = await openStream<Frame>(
    {
      open(id, last) {
        const sources = last?.sources.map(({ context, namespace, status }) => ({
          context,
          namespace,
          stopped: !keepStopped && status.stopReason === 'user',
        }));
        return commands.openView(id, view.resource, sources ?? view.sources, currentQuery, name, keepStopped);
      },
      deliver: onFrame,
      isLast: () => false,
      mayReopen: () => true,
    },
    options,
  );
  const sendQuery = latestSender((query: Partial<ViewQuery>) => commands.queryView(id, query));
  return {
    close,
    query(query) {
      currentQuery = query;
      sendQuery(query);
    },
    rows: (rows) => commands.readView(id, rows),
    resume: (context) => commands.resumeView(id, context),
  };
}
