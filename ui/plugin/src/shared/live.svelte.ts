import { SvelteMap } from 'svelte/reactivity';
import * as api from 'tauri-plugin-kubetend-api';
import { messageOf } from './format.js';

/**
 * Wraps `work` so that one run is in flight at a time, with `pause` milliseconds between runs. Calls that arrive
 * meanwhile share the next run.
 */
export function coalesced(work: () => Promise<void>, pause: number): () => Promise<void> {
  let current = Promise.resolve();
  let next: Promise<void> | undefined;
  return () => {
    if (next) return next;
    const run = current.then(() => {
      next = undefined;
      return work();
    });
    next = run;
    const wait = () => new Promise<void>((done) => setTimeout(done, pause));
    current = run.then(wait, wait);
    return run;
  };
}

function byFavouriteThenLabel(a: api.ContextInfo, b: api.ContextInfo): number {
  const byFavourite = Number(b.mark.favourite) - Number(a.mark.favourite);
  if (byFavourite) return byFavourite;
  const labelA = a.label.toLowerCase();
  const labelB = b.label.toLowerCase();
  return Number(labelA > labelB) - Number(labelA < labelB);
}

/** The backend's contexts, connections and logins, kept current for every component of the page. */
class BackendStore {
  list = $state.raw<api.ContextList>({ currentContext: '', contexts: [], problems: [], sources: [] });
  watchers = $state.raw<api.WatcherInfo[]>([]);
  /** The connections that are not watchers. */
  tasks = $state.raw<api.ConnectionInfo[]>([]);
  logins = $state.raw<api.LoginInfo[]>([]);
  /** Why the plugin cannot be used from this window. */
  failure = $state('');
  #permitted = $state.raw<string[]>([]);
  #started: Promise<void> | undefined;

  byId = $derived(new Map(this.list.contexts.map((context) => [context.id, context])));
  /** Favourites first, then by label. */
  contexts = $derived(this.list.contexts.toSorted(byFavouriteThenLabel));
  /** Removed contexts, which notices and the timeline still mention. */
  readonly removedContexts = new SvelteMap<string, api.ContextInfo>();
  #labels = $derived(new Set(this.list.contexts.map(({ label }) => label)));

  refreshContexts = coalesced(async () => {
    const previous = this.list.contexts;
    this.list = await api.listContexts();
    for (const context of previous) if (!this.byId.has(context.id)) this.removedContexts.set(context.id, context);
  }, 0);
  refreshWatchers = coalesced(async () => {
    if (this.isPermitted('list_watchers')) this.watchers = await api.listWatchers();
  }, 100);
  refreshTasks = coalesced(async () => {
    if (this.isPermitted('list_connections'))
      this.tasks = (await api.listConnections()).filter(({ isWatcher }) => !isWatcher);
  }, 100);
  refreshLogins = coalesced(async () => {
    if (this.isPermitted('list_logins'))
      this.logins = (await api.listLogins()).filter(({ contexts }) => contexts.length);
  }, 50);

  /** Whether this window is permitted to call a command. */
  isPermitted = (command: string) => this.#permitted.includes(command);
  /** A context's unique label. A removed context keeps its last label, unless another context has taken that. */
  labelOf = (id: string) => {
    const formerLabel = this.removedContexts.get(id)?.label;
    return this.byId.get(id)?.label ?? (formerLabel && !this.#labels.has(formerLabel) ? formerLabel : id);
  };
  /** Whether the user has stopped the whole context. If so, only an explicit user action may contact it. */
  isStopped = (id: string) => !!this.list.stopped?.includes(id);
  watchersOf = (id: string) => this.watchers.filter((watcher) => watcher.context === id);

  /** Returns a sentence that says why a context is missing. */
  missingReason(id: string): string {
    const context = this.removedContexts.get(id);
    const name = this.labelOf(id);
    if (!context) return `${name} is not in the kubeconfig`;
    if (!context.standalone) return `${name} was removed from the kubeconfig`;
    const folder = context.source.replace(/[/\\][^/\\]*$/, '');
    const isFollowed = this.list.sources.some(
      ({ path }) => path === context.source || path.replace(/[/\\]+$/, '') === folder,
    );
    if (isFollowed) return `${name} was removed from ${context.source}`;
    return `${name} is no longer followed, as its source was removed`;
  }

  /** The contexts in which every word of `search` occurs. */
  search(search: string): api.ContextInfo[] {
    const words = search.toLowerCase().split(/\s+/);
    const text = ({ id, label, family, server }: api.ContextInfo) =>
      [id, label, family, server].join(' ').toLowerCase();
    return search
      ? this.contexts.filter((context) => words.every((word) => text(context).includes(word)))
      : this.contexts;
  }

  /** Subscribes to the backend's events and loads the state, once. On an error it sets `failure`, and never rejects. */
  start(): Promise<void> {
    this.#started ??= this.#subscribeAndLoad().catch((error: unknown) => {
      this.failure = messageOf(error);
    });
    return this.#started;
  }

  async #subscribeAndLoad(): Promise<void> {
    const [permitted] = await Promise.all([
      api.permittedCommands(),
      api.on('config-changed', this.refreshContexts),
      api.on('watcher-changed', this.refreshWatchers),
      api.on('watcher-stopped', this.refreshWatchers),
      api.on('connections-changed', this.refreshTasks),
      // After lost events, the backend sends `config-changed` but no event about a watcher.
      api.on('config-changed', this.refreshWatchers),
      api.on('logins-changed', this.refreshLogins),
    ]);
    this.#permitted = permitted;
    const needed = [this.refreshContexts(), this.refreshWatchers()];
    // The first screen need not wait for connections and logins.
    Promise.all([this.refreshTasks(), this.refreshLogins()]).catch(console.error);
    await Promise.all(needed);
  }
}

export const live = new BackendStore();
