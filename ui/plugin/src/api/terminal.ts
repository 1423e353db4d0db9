import { latestSender, openStream, type StreamOptions } from './pull.js';
import * as commands from './stream-commands.js';
import type { Subscription } from './stream.js';
import type { TerminalRequest, TerminalSize, TerminalUpdate } from './types.js';

/** A process in a container, or a login plugin. It is disconnected by `close`, or when the page is unloaded. */
export interface Terminal extends Subscription {
  /** Sends input to the process. Calls arrive in order. Text is sent as UTF-8. */
  write(data: string | Uint8Array): Promise<void>;
  /** Tells the process how large its screen is. */
  resize(size: TerminalSize): void;
}

type OnUpdate = (update: Omit<TerminalUpdate, 'data'> & { data: Uint8Array }) => unknown;

function decodeBase64(base64: string): Uint8Array {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  return bytes;
}

/**
 * Opens a shell, runs a command or attaches to a container. `onUpdate` gets the output; if it returns a promise, the
 * process waits for that. The last update has the status `stopped`. Needs `kubetend:terminal`.
 */
export const openTerminal = (request: TerminalRequest, onUpdate: OnUpdate, options: StreamOptions = {}) =>
  connect((id) => commands.openTerminal(id, request), onUpdate, options);

/**
 * Runs a context's login plugin once on a terminal, so that the user can type a password or a code. The output never
 * includes the credential. Exit code 0 means that the plugin returned one. Needs `kubetend:login`.
 */
export const openLogin = (
  request: Pick<TerminalRequest, 'context' | 'size'>,
  onUpdate: OnUpdate,
  options: StreamOptions = {},
) => connect((id) => commands.openLogin(id, request.context, request.size ?? undefined), onUpdate, options);

async function connect(
  open: (id: string) => Promise<void>,
  onUpdate: OnUpdate,
  options: StreamOptions,
): Promise<Terminal> {
  const { id, close } = await openStream<TerminalUpdate>(
    {
      open,
      deliver: (update) => onUpdate({ ...update, data: decodeBase64(update.data) }),
      isLast: ({ status }) => status.state === 'stopped',
      mayReopen: () => false,
    },
    options,
  );
  let lastWrite: Promise<void> = Promise.resolve();
  return {
    close,
    write(data) {
      const send = () => commands.writeTerminal(id, typeof data === 'string' ? data : [...data]);
      lastWrite = lastWrite.then(send, send);
      return lastWrite;
    },
    resize: latestSender((size: TerminalSize) => commands.resizeTerminal(id, size)),
  };
}
