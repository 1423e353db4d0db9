import { onDestroy, untrack } from 'svelte';
import * as api from 'tauri-plugin-kubetend-api';
import { live } from 'tauri-plugin-kubetend-api/svelte';
import { changes } from '../state/changes.svelte.js';
import { isLockedIn } from '../state/production.js';
import { confirmationOf } from './confirmation.js';
import { isBeingChecked, latestResults, wasMade } from './outcomes.js';

/** How many requests are under way at a time. */
const CONCURRENT_PREVIEWS = 6;
/** Delays the dry run until the user pauses typing. */
const DEBOUNCE_MS = 250;
const CONTEXT_CHANGED_MESSAGE =
  'This context was removed, renamed or pointed at another cluster while this was open. Close this dialog and start again.';

interface Request {
  context: string;
  /** The heading that is shown until the preview arrives. */
  title: string;
  change:
    | api.Change
    | { action: 'debug'; request: api.DebugRequest }
    | { action: 'nodeShell'; request: api.NodeShellRequest };
}

export class Item {
  preview = $state.raw<api.Preview>();
  /** Why it has no preview, or why that cannot be committed. */
  error = $state.raw<api.Failure>();
  /** Its position among the previews that were committed. */
  position = $state<number>();
  /** The name that a debug container or a node's debug pod will have. */
  newName?: string;

  constructor(readonly request: Request) {}

  get changesNothing() {
    const { preview, request } = this;
    return (
      !['drain', 'undo'].includes(request.change.action) &&
      !!preview?.objects.every(({ effect }) => effect === 'unchanged')
    );
  }

  /** The namespaces that it writes to. `''` stands for cluster-scoped objects, or for a namespace that is not known yet. */
  get namespaces(): string[] {
    // A shell on a node reaches every namespace.
    if (this.request.change.action === 'nodeShell') return [''];
    if (this.preview) return this.preview.objects.map(({ namespace }) => namespace ?? '');
    const { change } = this.request;
    if (change.action === 'debug') return [change.request.namespace];
    return [('namespace' in change && change.namespace) || ''];
  }

  /** Its context may have been locked since the preview. */
  get isLocked() {
    return this.namespaces.some((namespace) => isLockedIn(this.request.context, namespace));
  }

  get isReady() {
    return !!this.preview && !this.error && this.position === undefined && !this.changesNothing;
  }

  async dryRun() {
    const { context, change } = this.request;
    if (change.action === 'debug') {
      const { preview, container } = await api.previewDebugContainer(change.request);
      this.newName = container;
      this.preview = preview;
    } else if (change.action === 'nodeShell') {
      const { preview, pod } = await api.previewNodeShell(change.request);
      this.newName = pod;
      this.preview = preview;
    } else {
      this.preview = await api.previewChange(context, change);
    }
  }
}

/** The alias or name to type as confirmation. The label may contain characters that are hard to type. */
function typableName(id: string): string {
  const context = live.byId.get(id);
  return (context?.alias ?? context?.name ?? id).trim();
}

async function forEachConcurrently(items: Item[], work: (item: Item) => Promise<void>) {
  const queue = items.values();
  const worker = async () => {
    for (const item of queue) await work(item);
  };
  await Promise.all(Array.from({ length: CONCURRENT_PREVIEWS }, worker));
}

/** The previews of one change to several objects, and their one commit. It lasts as long as its component. */
export class Batch {
  items = $state.raw<Item[]>([]);
  /** Whether the previews for the latest request are still pending. That blocks the commit. */
  isStale = $state(false);
  isSending = $state(false);
  /** The commit's reply. */
  record = $state.raw<api.ChangeRecord>();
  /** Why the commit sent nothing. */
  refusal = $state.raw<api.Failure>();
  /** What the user has typed as the confirmation. */
  typed = $state('');
  /** The reply to the last commit, for a caller that outlives the component. */
  reply?: Promise<api.ChangeRecord>;
  #generation = 0;
  #changedContexts = new Set<string>();

  readonly ready = $derived(this.items.filter(({ isReady }) => isReady));
  readonly previews = $derived(this.ready.flatMap(({ preview }) => preview ?? []));
  readonly confirmation = $derived(confirmationOf(this.previews, typableName));
  readonly mayCommit = $derived(
    !this.isStale &&
      !this.isSending &&
      !this.refusal &&
      !this.ready.some(({ isLocked }) => isLocked) &&
      this.ready.length > 0 &&
      (!this.confirmation || this.confirmation.phrase === this.typed.trim()),
  );

  readonly isHelm = $derived(this.items.some(({ request }) => request.change.action.startsWith('helm')));

  /** Whether the commit has been sent. */
  readonly isCommitted = $derived(this.isSending || !!this.record);
  /** What became of each object. An unknown outcome changes here once it is known. */
  readonly results = $derived(this.record ? latestResults(this.record, changes.byId.get(this.record.id)) : []);
  /** Whether an outcome is unknown, and may still become known. */
  readonly isChecking = $derived(this.results.some(isBeingChecked));
  /** Whether every requested change succeeded. */
  readonly isComplete = $derived(
    !!this.record && this.results.every(wasMade) && !this.items.some(({ error }) => error),
  );

  constructor() {
    const listening = api.on('contexts-changed', ({ removed, repointed }) => {
      for (const context of [...removed, ...repointed]) this.#changedContexts.add(context);
      this.#failItemsOfChangedContexts();
    });
    onDestroy(() => {
      void listening.then((stop) => stop());
      this.clear();
    });
  }

  resultsOf(item: Item): api.ObjectResult[] {
    return this.results.filter(({ preview }) => preview === item.position);
  }

  /** Whether all of the item's changes succeeded. A retry skips such an item. */
  hasSucceeded(item?: Item): boolean {
    return !!this.record && item?.position !== undefined && this.resultsOf(item).every(wasMade);
  }

  /** Discards the previews, unless a commit is in flight, and forgets which contexts have changed. */
  clear() {
    this.markStale();
    this.#changedContexts.clear();
    if (!this.isSending) this.#replace([]);
    this.isStale = false;
  }

  /** Blocks the commit, and invalidates the previews in flight. */
  markStale() {
    this.#generation += 1;
    this.isStale = true;
  }

  /** Calls `preview` whenever the options change. They are undefined while their form is incomplete. */
  followOptions(options: () => unknown, preview: () => void) {
    const wanted = $derived(JSON.stringify(options()));
    $effect(() => {
      if (!wanted) return untrack(() => this.clear());
      const delay = untrack(() => (this.items.length ? DEBOUNCE_MS : 0));
      untrack(() => this.markStale());
      const timer = setTimeout(preview, delay);
      return () => clearTimeout(timer);
    });
  }

  /** Dry-runs the requests. Resolves to false if they were superseded, or if a commit is in flight. */
  async preview(requests: Request[]): Promise<boolean> {
    if (this.isSending) return false;
    this.markStale();
    const generation = this.#generation;
    const items = requests.map((request) => new Item(request));
    // A repeated preview of one item keeps the old result until the new one arrives, to avoid flicker.
    // Otherwise the results appear as they arrive.
    if (!this.items.length || items.length > 1 || this.record) this.#replace(items);
    await forEachConcurrently(items, async (item) => {
      const { context } = item.request;
      if (generation !== this.#generation) return;
      try {
        if (this.#changedContexts.has(context))
          throw new api.KubetendError({ code: 'unknownContext', message: CONTEXT_CHANGED_MESSAGE });
        await item.dryRun();
      } catch (error) {
        item.error = error as api.Failure;
      }
    });
    if (generation !== this.#generation) {
      discard(items);
      return false;
    }
    this.#replace(items);
    this.#failItemsOfChangedContexts();
    this.isStale = false;
    return true;
  }

  /** Commits all that are ready as one record. Resolves to nothing if nothing was sent. */
  async commit(): Promise<api.ChangeRecord | undefined> {
    if (!this.mayCommit) return undefined;
    const { ready } = this;
    // The user has typed the confirmation, so each preview's own `confirm` value is sent.
    const requests = this.previews.map(({ token, confirm }) => ({ token, confirm }));
    this.isSending = true;
    ready.forEach((item, position) => (item.position = position));
    try {
      this.reply = api.commitChanges(requests);
      this.record = await this.reply;
      changes.announceWhenKnown(this.record);
    } catch (error) {
      this.refusal = error as api.Failure;
      for (const item of ready) item.position = undefined;
    }
    this.isSending = false;
    return this.record;
  }

  /**
   * Resolves to the name of the debug container or pod, if it was created. It waits for a commit that is still being
   * sent, and may be called just before the component is destroyed.
   */
  async createdName(): Promise<string | undefined> {
    const name = this.items[0]?.newName;
    if (!this.isSending) return this.isComplete ? name : undefined;
    // The error is ignored, because `Review` reports it.
    const record = await this.reply?.catch(() => undefined);
    return record?.state === 'made' ? name : undefined;
  }

  #failItemsOfChangedContexts() {
    for (const item of this.items)
      if (this.#changedContexts.has(item.request.context) && item.position === undefined)
        item.error = { code: 'unknownContext', message: CONTEXT_CHANGED_MESSAGE };
  }

  #replace(items: Item[]) {
    if (items !== this.items) discard(this.items);
    this.items = items;
    this.record = undefined;
    this.refusal = undefined;
    this.typed = '';
  }
}

function discard(items: Item[]) {
  for (const { preview, position } of items)
    if (preview && position === undefined) api.discardChange(preview.token).catch(console.error);
}
