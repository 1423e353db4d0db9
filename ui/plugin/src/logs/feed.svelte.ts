import { untrack } from 'svelte';
import { failureOf } from '../api/call.js';
import * as api from '../api/index.js';
import { getHost } from '../shared/host.js';

/** A merged log that lasts as long as the component that makes it. Only other options empty it. */
export class Feed {
  frame = $state.raw<api.LogFrame>();
  /** Why there is no log. */
  failure = $state.raw<api.Failure>();
  #host = getHost();
  #logs: Promise<api.Logs | undefined> = Promise.resolve(undefined);

  constructor(
    sources: () => api.LogSource[],
    options: () => Omit<api.LogRequest, 'sources'>,
    query: () => Partial<api.LogQuery>,
  ) {
    const wanted = $derived(JSON.stringify(options()));
    $effect(() => {
      void wanted;
      let isCurrent = true;
      const onError = (error: unknown) => void (isCurrent && (this.failure = failureOf(error)));
      const logs = untrack(() => {
        const take = (frame: api.LogFrame) => isCurrent && (this.frame = frame);
        [this.frame, this.failure] = [undefined, undefined];
        const request = { ...options(), sources: sources(), query: query() };
        return api.openLogs(request, take, { keepStopped: true, onError }).catch(onError);
      });
      this.#logs = logs;
      return () => {
        isCurrent = false;
        void logs.then((logs) => logs?.close());
      };
    });

    $effect(() => {
      const asked = query();
      void this.#logs.then((logs) => logs?.query(asked));
    });

    $effect(() => {
      const listening = api.on('contexts-changed', ({ renamed }) => {
        for (const { from, to } of renamed) this.#logs.then((logs) => logs?.rename(from, to)).catch(this.#host.fail);
      });
      return () => void listening.then((stop) => stop());
    });
  }

  resume = (context: string) => void this.#logs.then((logs) => logs?.resume(context)).catch(this.#host.fail);

  save = async (name: string, timestamps: boolean) => (await this.#logs)?.save(name, { timestamps });
}
