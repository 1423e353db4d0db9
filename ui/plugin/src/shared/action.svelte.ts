import { messageOf } from './format.js';

/** Something the user asked for: whether it is under way, and how it ended. */
export class Action {
  busy = $state(false);
  error = $state('');
  /** What the work returned, if that was text. */
  result = $state('');

  run = async (work: () => unknown): Promise<void> => {
    [this.busy, this.error, this.result] = [true, '', ''];
    try {
      const result = await work();
      if (typeof result === 'string') this.result = result;
    } catch (error) {
      this.error = messageOf(error);
    } finally {
      this.busy = false;
    }
  };
}
