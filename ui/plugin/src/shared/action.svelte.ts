import { messageOf } from './format.js';

/** Tracks an asynchronous user action: whether it is running, and its result or error. */
export class Action {
  busy = $state(false);
  error = $state('');
  /** The value that the work returned, if it was a string. */
  result = $state('');
  #latestRunId = 0;

  /** Clears the outcome, and ignores that of a run which is still in flight. */
  clear(): void {
    this.#latestRunId++;
    this.busy = false;
    this.error = '';
    this.result = '';
  }

  /** Runs `work`. If runs overlap, only the outcome of the last one to start is kept. */
  run = async (work: () => unknown): Promise<void> => {
    const runId = ++this.#latestRunId;
    this.busy = true;
    this.error = '';
    this.result = '';
    let result: unknown = '';
    let error = '';
    try {
      result = await work();
    } catch (failure) {
      error = messageOf(failure);
    }
    if (runId !== this.#latestRunId) return;
    this.busy = false;
    this.error = error;
    this.result = typeof result === 'string' ? result : '';
  };
}
