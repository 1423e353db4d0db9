import { call } from './call.js';
import { pull, type WatchOptions } from './pull.js';
import type { Subscription } from './stream.js';
import type { InsightFrame, Question } from './types.js';

/** A live answer. Closing it lets its watchers go idle. */
export interface Insight extends Subscription {
  /** Starts again the watchers that have stopped: those of one context, or all. */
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
  const { id, close } = await pull<InsightFrame>(
    {
      open(id, last) {
        const byHand = last?.sources.filter(({ status }) => status.stopReason === 'user');
        const isStillStopped = (id: string) => !byHand || byHand.some(({ context }) => context === id);
        const stopped = options.stopped?.filter(isStillStopped);
        const keepStopped = options.keepStopped || !!byHand?.length;
        return call('open_insight', { id, question, name: options.name, stopped, keepStopped });
      },
      deliver: onFrame,
      isLast: () => false,
      mayReopen: () => true,
    },
    options,
  );
  return { close, resume: (context) => call('resume_view', { id, context }) };
}
