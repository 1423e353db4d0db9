import { onDestroy } from 'svelte';
import { openTerminal, type Failure, type RowId, type Terminal, type TerminalUpdate } from 'tauri-plugin-kubetend-api';

/**
 * The debug container through which a file browser reads an image that has no shell. The browser stays attached to it,
 * because closing an attachment is what ends such a container.
 */
export class DebugContainer {
  /** Set while the container runs. */
  name = $state<string>();
  isStarting = $state(false);
  /** Why it did not start. */
  error = $state.raw<Failure>();
  #attachment?: Promise<Terminal | undefined>;

  constructor() {
    onDestroy(() => this.end());
  }

  attach({ context, namespace, name: pod }: RowId, container: string) {
    this.end();
    this.isStarting = true;
    const setStatus = ({ state, error }: Pick<TerminalUpdate['status'], 'state' | 'error'>) => {
      if (this.#attachment !== attachment) {
        if (state === 'live') void attachment.then((terminal) => terminal?.close());
        return;
      }
      this.isStarting = state === 'starting';
      this.name = state === 'live' ? container : undefined;
      this.error = error ?? undefined;
    };
    const onError = (error: unknown) => void setStatus({ state: 'stopped', error: error as Failure });
    const request = { context, namespace, pod, container, attach: true };
    const attachment = openTerminal(request, ({ status }) => setStatus(status), { onError }).catch(onError);
    this.#attachment = attachment;
  }

  end() {
    // A container cannot be ended before it runs, so `setStatus` closes one that is still starting.
    if (!this.isStarting) void this.#attachment?.then((terminal) => terminal?.close());
    this.#attachment = undefined;
    this.name = undefined;
    this.isStarting = false;
    this.error = undefined;
  }
}
