import { call, KubetendError } from './call.js';

/** What the functions that open a stream take beside their subject. */
export interface StreamOptions {
  /** Says in the watcher list who is subscribed. The default is the webview's label. */
  name?: string;
  /** Called if the stream fails after it has opened, or if your handler throws. It has ended by then. */
  onError?: (error: unknown) => void;
}

/** What the functions that open a subscription, a view, a log or an insight take. */
export interface WatchOptions extends StreamOptions {
  /**
   * Does not start what was stopped by hand. That shows as stopped, and starts when the stop is resumed anywhere,
   * or when a removed context comes back. Without it, the call is an explicit request that overrides earlier stops.
   */
  keepStopped?: boolean;
}

interface Source<Update> {
  /** With `last`, it is opened again after that update. */
  open(id: string, last?: Update): Promise<unknown>;
  deliver(update: Update): unknown;
  /** Whether nothing can follow this update. */
  isLast(update: Update): boolean;
  /** Whether opening it again after this update would start nothing that was stopped. */
  mayReopen(update?: Update): boolean;
}

export const isLapse = (error: unknown) => error instanceof KubetendError && error.code === 'unknownSubscription';

/** Pulls one update at a time. The backend drops a stream whose page was frozen, so that is opened again. */
export async function pull<Update>(
  source: Source<Update>,
  options: StreamOptions,
): Promise<{ id: string; close(): Promise<void> }> {
  const id = crypto.getRandomValues(new Uint32Array(3)).join('-');
  let closed = false;
  const close = async () => {
    closed = true;
    await call('unsubscribe', { id });
  };
  const run = async () => {
    let last: Update | undefined;
    while (!closed && !(last && source.isLast(last))) {
      const update = await call<Update | null>('poll', { id }).catch(async (error: unknown) => {
        if (closed || !isLapse(error) || !source.mayReopen(last)) throw error;
        await source.open(id, last);
        return null;
      });
      if (update && !closed) await source.deliver((last = update));
    }
  };
  await source.open(id);
  void run()
    .catch((error: unknown) => closed || (options.onError ?? console.error)(error))
    .finally(close);
  return { id, close };
}

/** Sends the latest of the values that it is given, one at a time, so that they cannot overtake each other. */
export function latest<Value>(send: (value: Value) => Promise<unknown>): (value: Value) => void {
  let wanted: Value;
  let sending = false;
  const work = async () => {
    sending = true;
    for (let sent; sent !== wanted;) {
      sent = wanted;
      await send(sent).catch((error: unknown) => isLapse(error) || console.error(error));
    }
    sending = false;
  };
  return (value) => {
    wanted = value;
    if (!sending) void work();
  };
}
