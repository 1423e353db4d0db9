import * as api from '../api/index.js';
import { messageOf } from './format.js';

/** Runs `work` one call at a time, and once more if it was asked for meanwhile. */
function coalesced(work: () => Promise<void>, pause: number): () => Promise<void> {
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

/** The backend's contexts and watchers, kept current for every component of the page. */
class Live {
  list = $state.raw<api.ContextList>({ currentContext: '', contexts: [], problems: [], sources: [] });
  watchers = $state.raw<api.WatcherInfo[]>([]);
  /** Why the plugin cannot be used from this window. */
  failure = $state('');
  #permitted = $state.raw<string[]>([]);
  #started: Promise<void> | undefined;

  byId = $derived(new Map(this.list.contexts.map((context) => [context.id, context])));
  /** Favourites first. */
  contexts = $derived(this.list.contexts.toSorted((a, b) => Number(b.mark.favourite) - Number(a.mark.favourite)));

  refreshContexts = coalesced(async () => void (this.list = await api.listContexts()), 0);
  refreshWatchers = coalesced(async () => {
    if (this.may('list_watchers')) this.watchers = await api.listWatchers();
  }, 100);

  may = (command: string) => this.#permitted.includes(command);
  name = (id: string) => this.byId.get(id)?.name ?? id;
  watchersOf = (id: string) => this.watchers.filter((watcher) => watcher.context === id);

  /** The contexts in which every word of `search` occurs. */
  search(search: string): api.ContextInfo[] {
    const words = search.toLowerCase().split(/\s+/);
    const text = (context: api.ContextInfo) => `${context.id} ${context.server}`.toLowerCase();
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
      ]);
      await Promise.all([this.refreshContexts(), this.refreshWatchers()]);
    };
    return (this.#started ??= begin().catch((error: unknown) => void (this.failure = messageOf(error))));
  }
}

export const live = new Live();
