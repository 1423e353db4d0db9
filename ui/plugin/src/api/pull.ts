import { KubetendError } from './call.js';
import * as commands from './stream-commands.js';
import type { StreamUpdate } from './types.js';

/** The options of every function that opens a stream. */
export interface StreamOptions {
  /** The subscriber's name in the watcher list. The default is the webview's label. */
  name?: string;
  /** Called if the stream fails after it has opened, or if your handler throws. The stream has ended by then. */
  onError?: (error: unknown) => void;
}

/** The options of the functions that open a subscription, a view, a log or an insight. */
export interface WatchOptions extends StreamOptions {
  /**
   * Leaves stopped whatever the user has stopped. Such a source reports `stopped`, and starts when the stop is resumed
   * anywhere, or when its removed context comes back. Without this option, the call overrides earlier stops.
   */
  keepStopped?: boolean;
}

interface StreamSource<Update> {
  /** Opens the stream in the backend. When it is reopened, `last` is the last update that was delivered. */
  open(id: string, last?: Update): Promise<unknown>;
  deliver(update: Update): unknown;
  /** Whether nothing can follow this update. */
  isLast(update: Update): boolean;
  /** Whether the stream can be reopened after this update without starting something that was stopped. */
  mayReopen(update?: Update): boolean;
}

export const isExpiredStream = (error: unknown) =>
  error instanceof KubetendError && error.code === 'unknownSubscription';

/**
 * Opens a stream and long-polls it for one update at a time. The backend drops the stream of a page that was frozen, so
 * this function reopens a stream that has expired.
 */
export async function openStream<Update extends StreamUpdate>(
  source: StreamSource<Update>,
  options: StreamOptions,
): Promise<{ id: string; close(): Promise<void> }> {
  const id = crypto.getRandomValues(new Uint32Array(3)).join('-');
  let closed = false;
  const close = async () => {
    closed = true;
    await commands.unsubscribe(id);
  };
  const pollUntilDone = async () => {
    let last: Update | undefined;
    while (!closed && !(last && source.isLast(last))) {
      const next = commands.poll(id) as Promise<Update | null>;
      const update = await next.catch(async (error: unknown) => {
        if (closed || !isExpiredStream(error) || !source.mayReopen(last)) throw error;
        await source.open(id, last);
        return null;
      });
      if (!update || closed) continue;
      last = update;
      await source.deliver(update);
    }
  };
  await source.open(id);
  void pollUntilDone()
    .catch((error: unknown) => {
      const onError = options.onError ?? console.error;
      if (!closed) return onError(error);
    })
    .finally(close);
  return { id, close };
}

/** Wraps `send` so that one call runs at a time and values arrive in order. Only the newest waiting value is sent. */
export function latestSender<Value>(send: (value: Value) => Promise<unknown>): (value: Value) => void {
  let newest: Value;
  let sending = false;
  const drain = async () => {
    sending = true;
    let sent: Value | undefined;
    while (sent !== newest) {
      sent = newest;
      await send(sent).catch((error: unknown) => {
        if (!isExpiredStream(error)) console.error(error);
      });
    }
    sending = false;
  };
  return (value) => {
    newest = value;
    if (!sending) void drain();
  };
}
