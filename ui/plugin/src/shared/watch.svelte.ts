import { untrack } from 'svelte';
import * as api from '../api/index.js';
import { live } from './live.svelte.js';
import { holds } from './holds.js';

const UNKNOWN: api.Status = {
  state: 'starting',
  error: null,
  staleSince: null,
  nextRetryAt: null,
  login: null,
  expected: null,
  stopReason: null,
};

/** A subscription that lasts as long as the component that makes it, and follows its request. */
export class Watch {
  /** In the order in which they first came. */
  items = $state.raw<api.Item[]>([]);
  status = $state.raw(UNKNOWN);
  /** The watcher's id, once it has answered. */
  watcher = $state('');
  readonly resume: () => void;
  #resumes = $state(0);

  constructor(name: string, request: () => api.WatchRequest) {
    const wanted = $derived(JSON.stringify(request()));
    const exists = $derived(live.byId.has(request().context));

    let subject = '';
    $effect(() => {
      const asked = JSON.parse(wanted) as api.WatchRequest;
      const before = subject;
      subject = JSON.stringify([this.#resumes, { ...asked, context: '' }]);
      // A stop by hand holds through a rename.
      if (holds.has(asked.context) || (subject === before && untrack(() => this.status.stopReason) === 'user')) {
        [this.items, this.status] = [[], { ...UNKNOWN, state: 'stopped', stopReason: 'user' }];
        return;
      }
      const items = new Map<string, api.Item>();
      let current = true;
      const take = (batch: api.Batch) => {
        if (batch.reset) items.clear();
        batch.deleted.forEach((key) => items.delete(key));
        batch.upserted.forEach((item) => items.set(item.key, item));
        if (current && !batch.more)
          [this.items, this.status, this.watcher] = [[...items.values()], batch.status, batch.watcher];
      };
      const onError = (thrown: unknown) => {
        const error = thrown as api.Failure;
        const stopReason = error.code === 'unknownContext' ? 'contextRemoved' : 'refused';
        if (current) [this.items, this.status] = [[], { ...UNKNOWN, state: 'stopped', stopReason, error }];
      };
      [this.items, this.status] = [[], UNKNOWN];
      const opening = api.subscribe(asked, take, { name, onError }).catch(onError);
      return () => {
        current = false;
        void opening.then((subscription) => subscription?.close());
      };
    });

    let existed = true;
    $effect(() => {
      if (exists && !existed && this.status.stopReason === 'contextRemoved') this.#resumes += 1;
      existed = exists;
    });

    $effect(() =>
      holds.onrelease((id) => {
        if (id === request().context && this.status.stopReason === 'user') this.#resumes += 1;
      }),
    );
    this.resume = () => (this.status.stopReason === 'user' ? holds.release(request().context) : (this.#resumes += 1));
  }
}
