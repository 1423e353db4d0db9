import { latestSender, openStream, type StreamOptions } from './pull.js';
import * as commands from './stream-commands.js';
import type { Subscription } from './stream.js';
import type { LocalTerminalRequest, TerminalRequest, TerminalSize, TerminalUpdate } from './types.js';

/** A process in a container, a login plugin or a local program. `close` hangs up, and so does unloading the page. */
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

/**
 * Runs the user's shell, or one of their actions, on this computer with a loan of the context. Each update has the
 * loan's status, since the program goes on after its loan has stopped. Needs `kubetend:local-terminal`.
 */
export const openLocalTerminal = (request: LocalTerminalRequest, onUpdate: OnUpdate, options: StreamOptions = {}) =>
  connect((id) => commands.openLocalTerminal(id, request), onUpdate, options);

/**
 * Opens a root shell on a node, through the pod of a committed `previewNodeShell`. That pod is deleted when the
 * terminal ends. Needs `kubetend:node-shell`.
 */
export const openNodeShell = (
  { context, namespace, pod, size }: Pick<TerminalRequest, 'context' | 'namespace' | 'pod' | 'size'>,
  onUpdate: OnUpdate,
  options: StreamOptions = {},
) => connect((id) => commands.openNodeShell(id, context, namespace, pod, size ?? undefined), onUpdate, options);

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
