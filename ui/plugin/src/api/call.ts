import { backend } from './backend.js';
import type { ErrorCode, Failure, Remark } from './types.js';

/** The error with which every function of this package rejects. */
export class KubetendError extends Error implements Failure {
  /** Match on this, never on the message. */
  readonly code: ErrorCode;
  /** The fields or lines of a change that caused the error. */
  readonly remarks?: Remark[];
  /** The change's current diff, if it was refused because its preview is out of date. */
  readonly diff?: string;

  constructor(failure: Failure) {
    super(failure.message);
    this.name = 'KubetendError';
    this.code = failure.code;
    this.remarks = failure.remarks;
    this.diff = failure.diff;
  }
}

/** Converts a thrown value to a plain `Failure`. */
export const failureOf = (thrown: unknown): Failure => ({
  code: thrown instanceof KubetendError ? thrown.code : 'internal',
  message: thrown instanceof Error ? thrown.message : String(thrown),
});

export async function call<T>(command: string, args?: object): Promise<T> {
  try {
    return (await backend.invoke(command, args)) as T;
  } catch (thrown) {
    // The plugin rejects with a `Failure`. Tauri rejects with a string when it refuses to run a command.
    const failure = typeof thrown === 'object' && thrown && 'code' in thrown ? (thrown as Failure) : undefined;
    throw new KubetendError(failure ?? { code: 'notPermitted', message: String(thrown) });
  }
}
