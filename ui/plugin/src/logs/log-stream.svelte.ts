import { untrack } from 'svelte';
import { failureOf } from '../api/call.js';
import * as api from '../api/index.js';
import { getHost } from '../shared/host.js';

/**
 * Keeps a merged log open for as long as the component that creates it is mounted. Only a change of `options` reopens
 * the log, which discards its lines. It is closed while `options` gives null.
 */
export class LogStream {
  frame = $state.raw<api.LogFrame>();
  /** The error, if the log could not be opened or has failed. */
  failure = $state.raw<api.Failure>();
  #host = getHost();
  #logs: Promise<api.Logs | undefined> = Promise.resolve(undefined);

  constructor(
    sources: () => api.LogSource[],
    options: () => Omit<api.LogRequest, 'sources'> | null,
    query: () => Partial<api.LogQuery>,
  ) {
    const optionsKey = $derived(JSON.stringify(options()));
    $effect(() => {
      this.frame = undefined;
      this.failure = undefined;
      this.#logs = Promise.resolve(undefined);
      if (optionsKey === 'null') return;
      let isCurrent = true;
      const onError = (error: unknown): undefined => {
        if (isCurrent) this.failure = failureOf(error);
      };
      const onFrame = (frame: api.LogFrame) => {
        if (isCurrent) this.frame = frame;
      };
      const logs = untrack(() => {
        const request = { ...options(), sources: sources(), query: query() };
        return api.openLogs(request, onFrame, { keepStopped: true, onError }).catch(onError);
      });
      this.#logs = logs;
      return () => {
        isCurrent = false;
        void logs.then((logs) => logs?.close());
      };
    });

    $effect(() => {
      const currentQuery = query();
      void this.#logs.then((logs) => logs?.query(currentQuery));
    });

    $effect(() => {
      const listening = api.on('contexts-changed', ({ renamed }) => {
        for (const { from, to } of renamed)
          this.#logs.then((logs) => logs?.rename(from, to)).catch(this.#host.showError);
      });
      return () => void listening.then((stop) => stop());
    });
  }

  resume = (context: string) => void this.#logs.then((logs) => logs?.resume(context)).catch(this.#host.showError);

  save = async (name: string, timestamps: boolean) => (await this.#logs)?.save(name, { timestamps });
}
