import { failureOf } from '../api/call.js';
import type * as api from '../api/index.js';
import type { Emit } from '../elements/base.js';
import { onValueChange } from '../shared/on-change.svelte.js';
import type { SourceState } from '../shared/states.js';
import { FloodControl } from './flood.js';
import type { Screen } from './screen.js';

type SessionProgress = Pick<api.TerminalUpdate, 'exitCode' | 'earlierCredentials' | 'stdin' | 'loan'> &
  Pick<SourceState, 'status'>;

type OpenArguments = [Parameters<typeof api.openTerminal>[1], api.StreamOptions];

const STARTING: SessionProgress = {
  status: { state: 'starting', error: null },
  exitCode: null,
  earlierCredentials: false,
  stdin: true,
};

/** Connects one process to a `Screen`. The screen outlives the session. */
export class Session<Request extends { context: string } = api.TerminalRequest> {
  progress = $state.raw(STARTING);
  /** Whether the process has printed anything. */
  hasOutput = $state(false);
  readonly close: () => void;

  constructor(
    screen: Screen,
    readonly request: Request,
    open: (request: Request & { size: api.TerminalSize }, ...rest: OpenArguments) => Promise<api.Terminal>,
  ) {
    const { terminal } = screen;
    const flood = new FloodControl(screen.write);
    const onError = (thrown: unknown) => {
      const error = failureOf(thrown);
      const reasons: Partial<Record<api.ErrorCode, api.StopReason>> = {
        unknownContext: 'contextRemoved',
        unknownSubscription: 'cut',
      };
      this.progress = {
        ...STARTING,
        status: { state: 'stopped', stopReason: reasons[error.code] ?? 'refused', error },
      };
    };
    const onUpdate: OpenArguments[0] = ({ data, tty, ...progress }) => {
      if (JSON.stringify(progress) !== JSON.stringify(this.progress)) this.progress = progress;
      if (terminal.options.convertEol === tty) terminal.options.convertEol = !tty;
      if (!data.length) return;
      this.hasOutput = true;
      return flood.write(data);
    };
    const connecting = open({ ...request, size: screen.size }, onUpdate, { onError }).catch(onError);
    const sendInput = (data: string | Uint8Array) => {
      if (this.hasEnded) return;
      // Discarding output would garble a full-screen program, which uses the alternate buffer.
      if (data === '\x03' && terminal.buffer.active.type === 'normal') flood.interrupt();
      // These two errors are ignored, because the status reports a session that has just ended.
      const onWriteError = (error: api.Failure) => {
        if (!['stopped', 'unknownSubscription'].includes(error.code)) screen.host.showError(error);
      };
      connecting.then((remote) => remote?.write(data)).catch(onWriteError);
    };
    const listeners = [
      terminal.onData(sendInput),
      terminal.onBinary((data) => sendInput(Uint8Array.from(data, (byte) => byte.charCodeAt(0)))),
      terminal.onResize(() => connecting.then((remote) => remote?.resize(screen.size))),
    ];
    this.close = () => {
      listeners.forEach((listener) => listener.dispose());
      void connecting.then((remote) => remote?.close());
    };
  }

  get hasEnded() {
    return this.progress.status.state === 'stopped';
  }
}

/** Emits an element's status and exit events for whichever session is current. */
export function emitSessionEvents(session: () => Session<{ context: string }> | undefined, emit: Emit): void {
  const statuses = () => {
    const current = session();
    return current && [{ context: current.request.context, status: current.progress.status }];
  };
  onValueChange(statuses, (statuses) => emit('kubetend-status', statuses));
  onValueChange(
    () => session()?.progress.exitCode ?? undefined,
    (exitCode) => emit('kubetend-exit', { exitCode }),
  );
}
