import type { Change, Target } from 'tauri-plugin-kubetend-api';
import { Batch } from '../change/batch.svelte.js';

/** The pause of an owner, which the user may choose to commit before a change. It lasts as long as its component. */
export class Pause {
  readonly batch = new Batch();
  isChosen = $state(false);
  /** Whether it is chosen, and has not been made yet. */
  readonly isPending = $derived(this.isChosen && !this.batch.isComplete);

  /** Whether it was sent or refused, and is not known to have been made. */
  readonly hasFailed = $derived(!!this.batch.refusal || (!!this.batch.record && !this.batch.isComplete));

  preview({ context, ...object }: Target, owner: Target) {
    const { resource, namespace, name } = owner;
    // `pauseOwners` looks only in the object's own cluster.
    const change: Change =
      owner.context === context
        ? { action: 'pauseOwners', ...object }
        : { action: 'suspend', resource, namespace, name };
    void this.batch.preview([{ context: owner.context, title: `pause ${name}`, change }]);
  }
}
