import { backend } from './backend.js';
import type { ErrorCode, Failure, Remark } from './types.js';

/** What every function here rejects with. */
export class KubetendError extends Error implements Failure {
  /** Match on this, never on the message. */
  readonly code: ErrorCode;
  /** The places in a change that it is about. */
  readonly remarks?: Remark[];
  /** What a change would do now, if it was refused because its preview no longer holds. */
  readonly diff?: string;

  constructor(failure: Failure) {
    super(failure.message);
    this.name = 'KubetendError';
    this.code = failure.code;
    this.remarks = failure.remarks;
    this.diff = failure.diff;
  }
}

/** What was thrown, as plain data. */
export const failureOf = (thrown: unknown): Failure => ({
  code: thrown instanceof KubetendError ? thrown.code : 'internal',
  message: thrown instanceof Error ? thrown.message : String(thrown),
});

export async function call<T>(command: string, args?: object): Promise<T> {
  try {
    return (await backend.invoke(command, args)) as T;
  } catch (thrown) {
    // Only Tauri itself rejects with bare text, when it refuses to run a command.
    const failure = typeof thrown === 'object' && thrown && 'code' in thrown ? (thrown as Failure) : undefined;
    throw new KubetendError(failure ?? { code: 'notPermitted', message: String(thrown) });
  }
}
