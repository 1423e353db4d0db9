import type { LocalTerminalRequest, TerminalRequest } from '../api/index.js';

/** Selects the process in a pod to which a terminal connects. */
export type Process = Pick<TerminalRequest, 'container' | 'attach'>;

/** What `<kubetend-terminal>` connects to. */
export type Target =
  | { type: 'pod' | 'node'; request: TerminalRequest }
  | { type: 'login'; request: { context: string } }
  | { type: 'local'; request: LocalTerminalRequest };

/** The handle through which `<kubetend-terminal>` controls its component. */
export interface Controls {
  readonly request?: TerminalRequest;
  reconnect(process?: Process): Promise<void>;
}
