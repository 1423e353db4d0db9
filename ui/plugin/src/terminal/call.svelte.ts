import { failureOf } from '../api/call.js';
import type * as api from '../api/index.js';
import type { Emit } from '../elements/base.js';
import { report } from '../shared/report.svelte.js';
import type { SourceState } from '../shared/states.js';
import { Flood } from './flood.js';
import type { Screen } from './screen.js';

type Progress = Pick<api.TerminalUpdate, 'exitCode' | 'earlierCredentials' | 'stdin'> & Pick<SourceState, 'status'>;

type Listeners = [Parameters<typeof api.openTerminal>[1], api.StreamOptions];

const STARTING: Progress = {
  status: { state: 'starting', error: null },
  exitCode: null,
  earlierCredentials: false,
  stdin: true,
};

/** One process on a screen. The screen outlives it. */
export class Call<Request extends { context: string } = api.TerminalRequest> {
  progress = $state.raw(STARTING);
  /** Whether it has printed anything. */
  hasSpoken = $state(false);
  readonly hangUp: () => void;

  constructor(
    screen: Screen,
    readonly request: Request,
    open: (request: Request & { size: api.TerminalSize }, ...rest: Listeners) => Promise<api.Terminal>,
  ) {
    const [{ terminal }, flood] = [screen, new Flood(screen.write)];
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
    const take: Listeners[0] = ({ data, tty, ...progress }) => {
      if (JSON.stringify(progress) !== JSON.stringify(this.progress)) this.progress = progress;
      if (terminal.options.convertEol === tty) terminal.options.convertEol = !tty;
      if (!data.length) return;
      this.hasSpoken = true;
      return flood.take(data);
    };
    const opening = open({ ...request, size: screen.size }, take, { onError }).catch(onError);
    const type = (data: string | Uint8Array) => {
      if (this.hasEnded) return;
      // A program that draws the whole screen would be left garbled.
      if (data === '\x03' && terminal.buffer.active.type === 'normal') flood.interrupt();
      // A terminal that has just ended says so itself.
      const failed = (error: api.Failure) =>
        ['stopped', 'unknownSubscription'].includes(error.code) || screen.host.fail(error);
      opening.then((remote) => remote?.write(data)).catch(failed);
    };
    const listeners = [
      terminal.onData(type),
      terminal.onBinary((data) => type(Uint8Array.from(data, (byte) => byte.charCodeAt(0)))),
      terminal.onResize(() => opening.then((remote) => remote?.resize(screen.size))),
    ];
    this.hangUp = () => {
      listeners.forEach((listener) => listener.dispose());
      void opening.then((remote) => remote?.close());
    };
  }

  get hasEnded() {
    return this.progress.status.state === 'stopped';
  }
}

/** Sends an element's events for whichever call is on its screen. */
export function reportOn(call: () => Call<{ context: string }> | undefined, emit: Emit): void {
  const statuses = (it = call()) => it && [{ context: it.request.context, status: it.progress.status }];
  report(statuses, (statuses) => emit('kubetend-status', statuses));
  report(
    () => call()?.progress.exitCode ?? undefined,
    (exitCode) => emit('kubetend-exit', { exitCode }),
  );
}
