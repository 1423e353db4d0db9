import { createContext, untrack } from 'svelte';
import { Dock } from './dock.svelte.js';
import type { Place, StoredTab } from './formats.js';
import { shell } from './shell.svelte.js';
import { preferences } from './preferences.svelte.js';
import { Tab } from './tab.svelte.js';
import { isSamePlace, Visit, type ContextIdMapper } from './visit.svelte.js';

const MAX_CLOSED_TABS = 10;

const restoreTab = (tab: StoredTab) => new Tab(Visit.from(tab, tab.opened), tab.page);

/** Finds a stored tab that shows `place`. The tab at index `current` is preferred. */
function findTabAt(place: Place, tabs: StoredTab[], current: number): StoredTab | undefined {
  const isAtPlace = (tab?: StoredTab) => !!tab && isSamePlace(tab.place, place);
  return isAtPlace(tabs[current]) ? tabs[current] : tabs.find(isAtPlace);
}

/** The tabs and the dock. */
export class Workspace {
  tabs: Tab[];
  /** The tab on screen. */
  tab: Tab;
  readonly dock = new Dock(preferences.dock.value);
  #savedDockJson = JSON.stringify(this.dock.toStored());
  #closed = $state.raw<{ tab: Tab; index: number }[]>([]);
  /** The tabs as they were last saved. */
  #savedJson: string;
  #savedPlace?: Place;

  /** Restores the stored tabs. The one on screen shows `initialPlace`, whose watchers the backend has started. */
  constructor(initialPlace: Place) {
    const { tabs: storedTabs, current } = preferences.tabs.value;
    const match = findTabAt(initialPlace, storedTabs, current);
    const opened = match?.opened && initialPlace.contexts.includes(match.opened.context) ? match.opened : null;
    const tab = match ? restoreTab({ ...match, place: initialPlace, opened }) : new Tab(new Visit(initialPlace));
    const tabs = storedTabs.flatMap((storedTab) => {
      if (storedTab === match) return tab;
      return storedTab.place.contexts.length ? restoreTab(storedTab) : [];
    });
    this.tabs = $state.raw(match ? tabs : [...tabs, tab]);
    this.tab = $state.raw(tab);
    this.#savedJson = JSON.stringify(initialPlace.contexts.length ? { tabs: storedTabs, current } : this.#toStored());
  }

  /** The contexts of every tab and of the dock. */
  get contexts() {
    const docked = this.dock.panels.flatMap((panel) => (typeof panel === 'object' ? panel.contexts : []));
    return new Set([...this.tabs.flatMap(({ place }) => place.contexts), ...docked]);
  }

  /** A tab whose kind from the command line is not resolved may have a typo, so it is not stored. */
  #toStored() {
    const tabs = this.tabs.filter(({ visit }) => !visit.unresolvedKind);
    return { tabs: tabs.map((tab) => tab.toStored()), current: Math.max(0, tabs.indexOf(this.tab)) };
  }

  /** Saves the dock if it has changed. An effect that calls this runs again when it does. */
  saveDock() {
    const dock = this.dock.toStored();
    const json = JSON.stringify(dock);
    if (json !== this.#savedDockJson) untrack(() => preferences.dock.update(() => dock));
    this.#savedDockJson = json;
  }

  /** Saves the tabs if they have changed. An effect that calls this runs again when they do. */
  save() {
    const tabs = this.#toStored();
    const json = JSON.stringify(tabs);
    if (json === this.#savedJson) return;
    untrack(() => preferences.tabs.update(() => tabs));
    this.#savedJson = json;
    // A reload opens the saved place, so a new one does not wait.
    if (this.tab.place !== this.#savedPlace) preferences.tabs.saveNow();
    this.#savedPlace = this.tab.place;
  }

  select(tab: Tab) {
    if (tab !== this.tab || shell.managerPage) shell.closeOverlays();
    this.tab = tab;
  }

  step(offset: number) {
    this.select(this.tabs.at((this.tabs.indexOf(this.tab) + offset) % this.tabs.length) ?? this.tab);
  }

  /** Opens a tab beside the one on screen, by default at the same place. */
  open(visit = new Visit(this.tab.place)): Tab {
    return this.#insert(new Tab(visit, this.tab.detailPage), this.tabs.indexOf(this.tab) + 1);
  }

  /**
   * Returns the tab that a click or key press should navigate: a new one with Ctrl, ⌘ or the middle button, else the
   * current one.
   */
  tabFor(event: Event): Tab {
    const { ctrlKey, metaKey, button } = event as Partial<MouseEvent>;
    return ctrlKey || metaKey || button === 1 ? this.open() : this.tab;
  }

  /** Closes a tab. Closing the last one replaces it with an empty tab. */
  close(tab: Tab) {
    const index = this.tabs.indexOf(tab);
    const rest = this.tabs.filter((other) => other !== tab);
    if (tab.place.contexts.length) this.#closed = [...this.#closed, { tab, index }].slice(-MAX_CLOSED_TABS);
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

  renameContexts(newIdOf: ContextIdMapper) {
    [...this.tabs, ...this.#closed.map(({ tab }) => tab)].forEach((tab) => tab.renameContexts(newIdOf));
    this.dock.renameContexts(newIdOf);
  }

  #insert(tab: Tab, index: number): Tab {
    this.move(tab, index);
    this.select(tab);
    return tab;
  }
}

export const [getWorkspace, setWorkspace] = createContext<Workspace>();
