import * as api from 'tauri-plugin-kubetend-api';

const STARTING: api.Status = {
  state: 'starting',
  error: null,
  staleSince: null,
  nextRetryAt: null,
  login: null,
  expected: null,
  stopReason: null,
};

/**
 * Subscribes to a watcher while the component that creates it is mounted, and resubscribes when the request changes.
 */
export class Watch {
  /** The items, in the order in which they first arrived. */
  items = $state.raw<api.Item[]>([]);
  status = $state.raw(STARTING);
  /** The watcher's id, or `''` before the first batch. */
  watcher = $state('');
  #subscription: Promise<api.ItemSubscription | undefined> = Promise.resolve(undefined);
  #attempts = $state(0);

  constructor(name: string, request: () => api.WatchRequest) {
    const requestJson = $derived(JSON.stringify(request()));
    $effect(() => {
      void this.#attempts;
      const currentRequest = JSON.parse(requestJson) as api.WatchRequest;
      const items = new Map<string, api.Item>();
      let isCurrent = true;
      const onBatch = (batch: api.Batch) => {
        if (batch.reset) items.clear();
        batch.deleted.forEach((key) => items.delete(key));
        batch.upserted.forEach((item) => items.set(item.key, item));
        if (!isCurrent || batch.more) return;
        this.items = [...items.values()];
        this.status = batch.status;
        this.watcher = batch.watcher;
      };
      const onError = (thrown: unknown): undefined => {
        if (!isCurrent) return;
        this.items = [];
        this.status = { ...STARTING, state: 'stopped', stopReason: 'refused', error: thrown as api.Failure };
      };
      this.items = [];
      this.status = STARTING;
      const opening = api.subscribe(currentRequest, onBatch, { name, keepStopped: true, onError }).catch(onError);
      this.#subscription = opening;
      return () => {
        isCurrent = false;
        void opening.then((subscription) => subscription?.close());
      };
    });
  }

  resume = () => {
    if (this.status.stopReason !== 'user') this.#attempts += 1;
    else this.#subscription.then((subscription) => subscription?.resume()).catch(console.error);
  };
}
