import { createContext, untrack } from 'svelte';
import { live } from 'tauri-plugin-kubetend-api/parts/shared/live.svelte.js';
import { Dock } from './dock.svelte.js';
import type { Place, StoredTab } from './formats.js';
import { shell } from './shell.svelte.js';
import { save, stored } from './stored.svelte.js';
import { Tab } from './tab.svelte.js';
import { isSamePlace, Visit, type Renamed } from './visit.svelte.js';

const MOST_CLOSED = 10;

const restored = (tab: StoredTab) => new Tab(Visit.of(tab, tab.opened), tab.page);

/** The tabs and the dock. */
export class Workspace {
  tabs: Tab[];
  /** The one on screen. */
  tab: Tab;
  readonly dock = new Dock();
  #closed = $state.raw<{ tab: Tab; index: number }[]>([]);
  #saved: { tabs: string; place?: Place };

  /** Brings the stored tabs back. The one on screen is at `first`, whose watchers the backend has started. */
  constructor(first: Place) {
    const { tabs: before, current } = stored.tabs.value;
    const existing = ({ place }: StoredTab) => place.contexts.filter((id) => live.byId.has(id));
    const isFirst = (tab?: StoredTab) => !!tab && isSamePlace({ ...tab.place, contexts: existing(tab) }, first);
    const found = isFirst(before[current]) ? before[current] : before.find(isFirst);
    const opened = found?.opened && first.contexts.includes(found.opened.context) ? found.opened : null;
    const tab = found ? restored({ ...found, place: first, opened }) : new Tab(new Visit(first));
    const tabs = before.flatMap((other) =>
      other === found ? tab : other.place.contexts.length ? restored(other) : [],
    );
    this.tabs = $state.raw(found ? tabs : [...tabs, tab]);
    this.tab = $state.raw(tab);
    this.#saved = { tabs: JSON.stringify(first.contexts.length ? { tabs: before, current } : this.#stored) };
  }

  /** The contexts of every tab and of the dock. */
  get contexts() {
    const docked = this.dock.panels.flatMap((panel) => (typeof panel === 'object' ? panel.contexts : []));
    return new Set([...this.tabs.flatMap(({ place }) => place.contexts), ...docked]);
  }

  get #stored() {
    return { tabs: this.tabs.map((tab) => tab.stored), current: this.tabs.indexOf(this.tab) };
  }

  /** Saves the tabs if they have changed. An effect that calls this runs again when they do. */
  save() {
    const [tabs, { place }] = [this.#stored, this.tab];
    const text = JSON.stringify(tabs);
    if (text === this.#saved.tabs) return;
    if (place !== this.#saved.place) save('view', place);
    untrack(() => stored.tabs.update(() => tabs));
    this.#saved = { tabs: text, place };
  }

  select(tab: Tab) {
    if (tab !== this.tab || shell.manager) shell.uncover();
    this.tab = tab;
  }

  step(by: number) {
    this.select(this.tabs.at((this.tabs.indexOf(this.tab) + by) % this.tabs.length) ?? this.tab);
  }

  /** Opens a tab beside the one on screen, by default at the same place. */
  open(visit = new Visit(this.tab.place)): Tab {
    return this.#insert(new Tab(visit, this.tab.page), this.tabs.indexOf(this.tab) + 1);
  }

  /** The tab in which to go somewhere: a new one for Ctrl, ⌘ or the middle button. */
  tabFor(event: Event): Tab {
    const { ctrlKey, metaKey, button } = event as Partial<MouseEvent>;
    return ctrlKey || metaKey || button === 1 ? this.open() : this.tab;
  }

  /** The last tab leaves an empty one behind. */
  close(tab: Tab) {
    const index = this.tabs.indexOf(tab);
    const rest = this.tabs.filter((other) => other !== tab);
    if (tab.place.contexts.length) this.#closed = [...this.#closed, { tab, index }].slice(-MOST_CLOSED);
    const next = rest[index] ?? rest.at(-1) ?? new Tab(new Visit({ ...tab.place, contexts: [] }));
    this.tabs = rest.length ? rest : [next];
    if (tab === this.tab) this.select(next);
  }

  get canReopen() {
    return this.#closed.length > 0;
  }

  reopen() {
    const last = this.#closed.at(-1);
    if (!last) return;
    this.#closed = this.#closed.slice(0, -1);
    this.tabs = this.tabs.filter(({ place }) => place.contexts.length);
    this.#insert(last.tab, last.index);
  }

  move(tab: Tab, index: number) {
    this.tabs = this.tabs.filter((other) => other !== tab).toSpliced(Math.max(0, index), 0, tab);
  }

  rename(renamed: Renamed) {
    [...this.tabs, ...this.#closed.map(({ tab }) => tab)].forEach((tab) => tab.rename(renamed));
    this.dock.rename(renamed);
  }

  #insert(tab: Tab, index: number): Tab {
    this.move(tab, index);
    this.select(tab);
    return tab;
  }
}

export const [getWorkspace, setWorkspace] = createContext<Workspace>();
