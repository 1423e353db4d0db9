import type { TerminalRequest } from '../api/index.js';

/** Selects the process in a pod to which a terminal connects. */
export type Process = Pick<TerminalRequest, 'container' | 'attach'>;

/** The handle through which `<kubetend-terminal>` controls its component. */
export interface Controls {
  readonly request?: TerminalRequest;
  reconnect(process?: Process): Promise<void>;
}
