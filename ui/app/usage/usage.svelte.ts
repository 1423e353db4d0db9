import * as api from 'tauri-plugin-kubetend-api';
import { messageOf } from '../lib/format.js';
import { notices } from '../state/notices.svelte.js';

/** Keeps the charts of a request live for as long as the component that creates it is mounted. */
export class LiveUsage {
  frame = $state.raw<api.UsageFrame>();
  /** The error message if the request was refused, or else empty. */
  failure = $state('');
  #opening?: Promise<api.Usage | undefined>;

  constructor(getRequest: () => api.UsageRequest) {
    const requestJson = $derived(JSON.stringify(getRequest()));
    $effect(() => {
      this.frame = undefined;
      this.failure = '';
      let isCurrent = true;
      const onError = (error: unknown): undefined => void (isCurrent && (this.failure = messageOf(error)));
      const onFrame = (frame: api.UsageFrame) => isCurrent && (this.frame = frame);
      const request = JSON.parse(requestJson) as api.UsageRequest;
      const opening = api.openUsage(request, onFrame, { keepStopped: true, onError }).catch(onError);
      this.#opening = opening;
      return () => {
        isCurrent = false;
        void opening.then((usage) => usage?.close());
      };
    });
  }

  resume = () => void this.#opening?.then((usage) => usage?.resume()).catch(notices.showError);
}
