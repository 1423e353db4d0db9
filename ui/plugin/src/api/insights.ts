import { openStream, type WatchOptions } from './pull.js';
import * as commands from './stream-commands.js';
import type { Subscription } from './stream.js';
import type { InsightFrame, Question } from './types.js';

/** A subscription to the answer to a `Question`. Closing it lets its watchers go idle. */
export interface Insight extends Subscription {
  /** Restarts the stopped watchers of one context, or of all. */
  resume(context?: string): Promise<void>;
}

/**
 * Keeps the answer to a question live. The contexts in `stopped` are not contacted until they are resumed.
 * Needs `kubetend:insight`.
 */
export async function openInsight(
  question: Question,
  onFrame: (frame: InsightFrame) => unknown,
  options: WatchOptions & { stopped?: string[] } = {},
): Promise<Insight> {
  const { id, close } = await openStream<InsightFrame>(
    {
      open(id, last) {
        const stoppedByUser = last?.sources.filter(({ status }) => status.stopReason === 'user');
        const isStillStopped = (id: string) => !stoppedByUser || stoppedByUser.some(({ context }) => context === id);
        const stopped = options.stopped?.filter(isStillStopped);
        const keepStopped = options.keepStopped || !!stoppedByUser?.length;
        return commands.openInsight(id, question, stopped, options.name, keepStopped);
      },
      deliver: onFrame,
      isLast: () => false,
      mayReopen: () => true,
    },
    options,
  );
  return { close, resume: (context) => commands.resumeView(id, context) };
}
