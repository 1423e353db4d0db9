import { openStream, type WatchOptions } from './pull.js';
import * as commands from './stream-commands.js';
import type { Subscription } from './stream.js';
import type { UsageFrame, UsageRequest } from './types.js';

/** A subscription to one object's usage charts. Closing it ends its queries. */
export interface Usage extends Subscription {
  /** Runs the queries again now, also after a stop. */
  resume(): Promise<void>;
}

/** Keeps an object's usage charts live, from its cluster's Prometheus. Needs `kubetend:prometheus`. */
export async function openUsage(
  request: UsageRequest,
  onFrame: (frame: UsageFrame) => unknown,
  options: WatchOptions = {},
): Promise<Usage> {
  const { id, close } = await openStream<UsageFrame>(
    {
      open: (id, last) => commands.openUsage(id, request, options.keepStopped || last?.status.stopReason === 'user'),
      deliver: onFrame,
      isLast: () => false,
      mayReopen: () => true,
    },
    options,
  );
  return { close, resume: () => commands.resumeView(id) };
}
