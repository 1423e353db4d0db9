import { call } from './call.js';
import { latest, pull, type StreamOptions } from './pull.js';
import type { Subscription } from './stream.js';
import type { TerminalRequest, TerminalSize, TerminalUpdate } from './types.js';

/** A process in a container, or a login plugin. Closing it hangs up, and so does its page's going. */
export interface Terminal extends Subscription {
  /** Types into it. Calls arrive in order. Text is sent as UTF-8. */
  write(data: string | Uint8Array): Promise<void>;
  /** Tells the process how large its screen is. */
  resize(size: TerminalSize): void;
}

type OnUpdate = (update: Omit<TerminalUpdate, 'data'> & { data: Uint8Array }) => unknown;

function decoded(base64: string): Uint8Array {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  return bytes;
}

/**
 * Opens a shell, a command or an attachment. `onUpdate` gets what it prints; if that returns a promise,
 * the process waits for it. The status `stopped` is the last. Needs `kubetend:terminal`.
 */
export const openTerminal = (request: TerminalRequest, onUpdate: OnUpdate, options: StreamOptions = {}) =>
  open('open_terminal', request, onUpdate, options);

/**
 * Runs a context's login plugin once on a terminal, for a password or a code. The credential is not among
 * what it prints; the exit code 0 means that there is one. Needs `kubetend:login`.
 */
export const openLogin = (
  request: Pick<TerminalRequest, 'context' | 'size'>,
  onUpdate: OnUpdate,
  options: StreamOptions = {},
) => open('open_login', request, onUpdate, options);

async function open(command: string, request: object, onUpdate: OnUpdate, options: StreamOptions): Promise<Terminal> {
  const { id, close } = await pull<TerminalUpdate>(
    {
      open: (id) => call(command, { ...request, id }),
      deliver: (update) => onUpdate({ ...update, data: decoded(update.data) }),
      isLast: ({ status }) => status.state === 'stopped',
      mayReopen: () => false,
    },
    options,
  );
  let writing: Promise<unknown> = Promise.resolve();
  return {
    close,
    write(data) {
      const send = () => call<undefined>('write_terminal', { id, data: typeof data === 'string' ? data : [...data] });
      return (writing = writing.then(send, send));
    },
    resize: latest((size: TerminalSize) => call('resize_terminal', { id, size })),
  };
}
