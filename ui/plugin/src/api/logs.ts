import { latestSender, openStream, type WatchOptions } from './pull.js';
import * as commands from './stream-commands.js';
import type { Subscription } from './stream.js';
import type { LogFrame, LogQuery, LogRequest, SavedLog } from './types.js';

/** A merged log whose lines stay in the backend. Closing it ends its streams. */
export interface Logs extends Subscription {
  /** Replaces the filter and the window. */
  query(query: Partial<LogQuery>): void;
  /** Restarts the stopped sources of one context, or of all. The log keeps its lines. */
  resume(context?: string): Promise<void>;
  /** Moves the sources of a renamed context to its new id. A source that the user stopped stays stopped. */
  rename(from: string, to: string): Promise<void>;
  /** Writes the complete logs to a new file in the downloads folder. Needs `kubetend:save-logs`. */
  save(name: string, options?: { timestamps?: boolean }): Promise<SavedLog>;
}

/** Opens one log over pods, workloads and selectors. `onFrame` gets the lines near the query's window. */
export async function openLogs(
  request: LogRequest & { query?: Partial<LogQuery> },
  onFrame: (frame: LogFrame) => unknown,
  options: WatchOptions = {},
): Promise<Logs> {
  const { keepStopped } = options;
  let currentQuery = request.query;
  const { id, close } = await openStream<LogFrame>(
    {
      open(id, last) {
        const sources = last?.sources.map(({ status, ...source }) => ({
          ...source,
          stopped: !keepStopped && status.state === 'stopped',
        }));
        return commands.openLogs(id, { ...request, sources: sources ?? request.sources }, currentQuery, keepStopped);
      },
      deliver: onFrame,
      isLast: () => false,
      mayReopen: () => true,
    },
    options,
  );
  const sendQuery = latestSender((query: Partial<LogQuery>) => commands.queryLogs(id, query));
  return {
    close,
    query(query) {
      currentQuery = query;
      sendQuery(query);
    },
    resume: (context) => commands.resumeView(id, context),
    rename: (from, to) => commands.renameLogs(id, from, to),
    save: (name, options) => commands.saveLogs(id, name, options?.timestamps),
  };
}
