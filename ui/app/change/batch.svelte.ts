import { onDestroy } from 'svelte';
import * as api from 'tauri-plugin-kubetend-api';
import { holds } from 'tauri-plugin-kubetend-api/parts/shared/holds.js';

/** How many requests are under way at a time. */
const SIDE_BY_SIDE = 6;
const MOVED =
  'This context was removed, renamed or pointed at another cluster while this was open. Close this, and begin again.';

interface Request {
  context: string;
  /** What it is about, until the preview says more. */
  title: string;
  change: api.Change;
}

export class Item {
  preview = $state.raw<api.Preview>();
  error = $state.raw<api.Failure>();
  record = $state.raw<api.ChangeRecord>();
  isSending = $state(false);
  /** The name, where one must be typed. */
  typed = $state('');

  constructor(readonly request: Request) {}

  get changesNothing() {
    const { preview, request } = this;
    return (
      !['drain', 'undo'].includes(request.change.action) &&
      !!preview?.objects.every(({ effect }) => effect === 'unchanged')
    );
  }

  get isReady() {
    return !!this.preview && !this.error && !this.record && !this.changesNothing;
  }
}

async function inTurns(items: Item[], work: (item: Item) => Promise<void>) {
  const queue = items.values();
  const worker = async () => {
    for (const item of queue) await work(item);
  };
  await Promise.all(Array.from({ length: SIDE_BY_SIDE }, worker));
}

/** The previews of one change to several objects, and their commits. It lasts as long as its component. */
export class Batch {
  items = $state.raw<Item[]>([]);
  /** Whether what is shown is not, or not yet, the preview of what was last asked for. */
  isStale = $state(false);
  isSending = $state(false);
  /** Whether a commit has been tried. */
  isSpent = $state(false);
  #turn = 0;
  #moved = new Set<string>();

  readonly ready = $derived(this.items.filter(({ isReady }) => isReady));
  readonly mayCommit = $derived(
    !this.isStale &&
      !this.isSending &&
      this.ready.length > 0 &&
      this.ready.every(({ preview, typed }) => !preview?.confirm || preview.confirm === typed.trim()),
  );

  constructor() {
    const listening = api.on('contexts-changed', ({ removed, repointed }) => {
      for (const context of [...removed, ...repointed]) this.#moved.add(context);
      for (const item of this.items)
        if (this.#moved.has(item.request.context) && !item.record && !item.isSending)
          item.error = { code: 'unknownContext', message: MOVED };
    });
    onDestroy(() => {
      void listening.then((stop) => stop());
      this.clear();
    });
  }

  /** For a fresh start, at which the user sees anew where the change goes. */
  clear() {
    this.outdate();
    this.#moved.clear();
    if (!this.isSending) this.#replace([]);
    this.isStale = false;
  }

  /** What was asked for has changed, so what is shown may not be committed. */
  outdate() {
    this.#turn += 1;
    this.isStale = true;
  }

  /** Resolves to whether no other preview has been asked for meanwhile. */
  async preview(requests: Request[]): Promise<boolean> {
    this.outdate();
    const [turn, items] = [this.#turn, requests.map((request) => new Item(request))];
    // The first results show as they come. Later ones take the place of earlier ones at once, so nothing flickers.
    if (!this.items.length || items.length > 1) this.#replace(items);
    await inTurns(items, async (item) => {
      const { context, change } = item.request;
      if (turn !== this.#turn) return;
      try {
        if (this.#moved.has(context)) throw new api.KubetendError({ code: 'unknownContext', message: MOVED });
        if (holds.has(context)) holds.release(context);
        item.preview = await api.previewChange(context, change);
      } catch (error) {
        item.error = error as api.Failure;
      }
    });
    if (turn !== this.#turn) {
      discard(items);
      return false;
    }
    this.#replace(items);
    this.isStale = false;
    return true;
  }

  /** Resolves to the records of those that were made. */
  async commit(): Promise<api.ChangeRecord[]> {
    if (!this.mayCommit) return [];
    const { ready } = this;
    this.isSending = this.isSpent = true;
    for (const item of ready) item.isSending = true;
    await inTurns(ready, async (item) => {
      try {
        item.record = await api.commitChange(item.preview?.token ?? '');
      } catch (error) {
        item.error = error as api.Failure;
      }
      item.isSending = false;
    });
    this.isSending = false;
    return ready.flatMap(({ record }) => record ?? []);
  }

  #replace(items: Item[]) {
    if (items !== this.items) discard(this.items);
    [this.items, this.isSpent] = [items, false];
  }
}

function discard(items: Item[]) {
  for (const { preview, record } of items)
    if (preview && !record) api.discardChange(preview.token).catch(console.error);
}
