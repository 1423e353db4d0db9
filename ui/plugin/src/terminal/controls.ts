import type { TerminalRequest } from '../api/index.js';

/** Which of a pod's processes a terminal goes to. */
export type Process = Pick<TerminalRequest, 'container' | 'attach'>;

/** What a terminal's element can ask of it. */
export interface Controls {
  readonly request?: TerminalRequest;
  reconnect(process?: Process): Promise<void>;
}
