import { SvelteMap } from 'svelte/reactivity';
import * as api from '../api/index.js';
import { messageOf } from './format.js';

/** Runs `work` one call at a time, and once more if it was asked for meanwhile. */
export function coalesced(work: () => Promise<void>, pause: number): () => Promise<void> {
  let current = Promise.resolve();
  let next: Promise<void> | undefined;
  return () => {
    if (next) return next;
    const run = (next = current.then(() => ((next = undefined), work())));
    const rest = () => new Promise<void>((done) => setTimeout(done, pause));
    current = run.then(rest, rest);
    return run;
  };
}

function byProminence(a: api.ContextInfo, b: api.ContextInfo): number {
  const [first, second] = [a.label.toLowerCase(), b.label.toLowerCase()];
  return Number(b.mark.favourite) - Number(a.mark.favourite) || Number(first > second) - Number(first < second);
}

/** The backend's contexts, connections and logins, kept current for every component of the page. */
class Live {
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
  contexts = $derived(this.list.contexts.toSorted(byProminence));
  /** Contexts that are gone, which notices and the timeline still speak of. */
  readonly former = new SvelteMap<string, api.ContextInfo>();
  #labels = $derived(new Set(this.list.contexts.map(({ label }) => label)));

  refreshContexts = coalesced(async () => {
    const [earlier, list] = [this.list.contexts, await api.listContexts()];
    this.list = list;
    for (const context of earlier) if (!this.byId.has(context.id)) this.former.set(context.id, context);
  }, 0);
  refreshWatchers = coalesced(async () => {
    if (this.may('list_watchers')) this.watchers = await api.listWatchers();
  }, 100);
  refreshTasks = coalesced(async () => {
    if (this.may('list_connections')) this.tasks = (await api.listConnections()).filter(({ isWatcher }) => !isWatcher);
  }, 100);
  refreshLogins = coalesced(async () => {
    if (this.may('list_logins')) this.logins = (await api.listLogins()).filter(({ contexts }) => contexts.length);
  }, 50);

  may = (command: string) => this.#permitted.includes(command);
  /** A context's label, which no other has. */
  name = (id: string) => {
    const last = this.former.get(id)?.label;
    return this.byId.get(id)?.label ?? (last && !this.#labels.has(last) ? last : id);
  };
  /** Whether the whole context was stopped by hand. Only what the user asks for may contact it. */
  isStopped = (id: string) => !!this.list.stopped?.includes(id);
  watchersOf = (id: string) => this.watchers.filter((watcher) => watcher.context === id);

  /** Says that a context is not there, and why. */
  absence(id: string): string {
    const [context, name] = [this.former.get(id), this.name(id)];
    if (!context) return `${name} is not in the kubeconfig`;
    if (!context.standalone) return `${name} was removed from the kubeconfig`;
    const isFollowed = this.list.sources.some(({ path }) => context.source.startsWith(path));
    return `${name} ${isFollowed ? `was removed from ${context.source}` : 'is no longer followed, as its source was removed'}`;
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

  start(): Promise<void> {
    const begin = async () => {
      [this.#permitted] = await Promise.all([
        api.permittedCommands(),
        api.on('config-changed', this.refreshContexts),
        api.on('watcher-changed', this.refreshWatchers),
        api.on('watcher-stopped', this.refreshWatchers),
        api.on('connections-changed', this.refreshTasks),
        api.on('logins-changed', this.refreshLogins),
      ]);
      const needed = [this.refreshContexts(), this.refreshWatchers()];
      // The first screen need not wait for these.
      Promise.all([this.refreshTasks(), this.refreshLogins()]).catch(console.error);
      await Promise.all(needed);
    };
    return (this.#started ??= begin().catch((error: unknown) => void (this.failure = messageOf(error))));
  }
}

export const live = new Live();
