import * as api from '../api/index.js';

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
  #opening: Promise<api.ItemSubscription | undefined> = Promise.resolve(undefined);
  #attempts = $state(0);

  constructor(name: string, request: () => api.WatchRequest) {
    const wanted = $derived(JSON.stringify(request()));
    $effect(() => {
      void this.#attempts;
      const asked = JSON.parse(wanted) as api.WatchRequest;
      const items = new Map<string, api.Item>();
      let current = true;
      const take = (batch: api.Batch) => {
        if (batch.reset) items.clear();
        batch.deleted.forEach((key) => items.delete(key));
        batch.upserted.forEach((item) => items.set(item.key, item));
        if (current && !batch.more)
          [this.items, this.status, this.watcher] = [[...items.values()], batch.status, batch.watcher];
      };
      const onError = (thrown: unknown): undefined => {
        const error = thrown as api.Failure;
        if (current) [this.items, this.status] = [[], { ...UNKNOWN, state: 'stopped', stopReason: 'refused', error }];
      };
      [this.items, this.status] = [[], UNKNOWN];
      const opening = api.subscribe(asked, take, { name, keepStopped: true, onError }).catch(onError);
      this.#opening = opening;
      return () => {
        current = false;
        void opening.then((subscription) => subscription?.close());
      };
    });
  }

  resume = () => {
    if (this.status.stopReason !== 'user') this.#attempts += 1;
    else this.#opening.then((subscription) => subscription?.resume()).catch(console.error);
  };
}
