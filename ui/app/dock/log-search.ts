/** Sends a `/` that directly follows the opening of a log to that log's search field, which may not exist yet. */

import { searchFieldOf } from '../shell/focus.js';

const MAX_WAIT_MS = 10_000;

class LogSearch {
  /** Whether opening a log was the last thing that the user did. */
  isExpected = false;
  /** What the user has typed while the field is not there. */
  #typedAhead?: string;

  start() {
    const deadline = performance.now() + MAX_WAIT_MS;
    const focusField = () => {
      const field = searchFieldOf('dock');
      if (this.#typedAhead === undefined || performance.now() > deadline) return this.cancel();
      if (!field) return void requestAnimationFrame(focusField);
      field.value += this.#typedAhead;
      field.dispatchEvent(new Event('input', { bubbles: true }));
      field.focus();
      this.cancel();
    };
    this.#typedAhead = '';
    focusField();
  }

  /** Keeps a character for the field while that is awaited. Returns whether it did. */
  takeKey({ key, ctrlKey, metaKey }: KeyboardEvent): boolean {
    if (this.#typedAhead === undefined || key.length > 1 || ctrlKey || metaKey) return false;
    this.#typedAhead += key;
    return true;
  }

  cancel() {
    this.isExpected = false;
    this.#typedAhead = undefined;
  }
}

export const logSearch = new LogSearch();
