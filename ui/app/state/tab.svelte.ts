import { createContext, tick } from 'svelte';
import { resumeContext, type Kind, type Link, type RowId } from 'tauri-plugin-kubetend-api';
import { toggled } from 'tauri-plugin-kubetend-api/parts/shared/lists.js';
import type { KubetendTable } from 'tauri-plugin-kubetend-api/table';
import type { InsightPage, Place, StoredTab } from './formats.js';
import { kinds } from './kinds.svelte.js';
import { notices } from './notices.svelte.js';
import { hasProduction, isProduction } from './production.js';
import { namespacesOf, rememberNamespaces } from './saved.js';
import { shell } from './shell.svelte.js';
import { isSamePlace, Visit, type Renamed } from './visit.svelte.js';

const MOST_VISITS = 100;
export const PAGES = { problems: 'Problems', timeline: 'What changed', helm: 'Helm releases' };

/** It waits for the view that is being left to close, which must not start again on its way out. */
function resume(context: string) {
  tick()
    .then(() => resumeContext(context))
    .catch(notices.fail);
}

/** A place with its history, its table and its pane. Only the tab on screen has a table, and so watchers. */
export class Tab {
  #back = $state.raw<Visit[]>([]);
  #ahead = $state.raw<Visit[]>([]);
  visit: Visit;
  /** The pane's page. The next object opens on the same one. */
  page: string;
  table = $state.raw<KubetendTable>();

  constructor(visit: Visit, page = 'Summary') {
    this.visit = $state.raw(visit);
    this.page = $state(page);
  }

  get place(): Place {
    return this.visit.place;
  }

  // A step to another kind keeps this list, and so the sidebar.
  readonly #contexts = $derived(this.place.contexts);
  readonly kinds = $derived(kinds.of(this.#contexts));
  readonly title = $derived.by(() => {
    const [{ insight }, kind] = [this.visit, kinds.label(this.place.resource)];
    return insight === 'drift' ? `Drift of ${kind}` : insight ? PAGES[insight] : kind;
  });
  readonly production = $derived.by(() => {
    const { contexts, namespaced, namespaces } = this.place;
    const shown = namespaced ? namespaces : [];
    return contexts.filter((context) => (shown ? hasProduction(context, shown) : isProduction(context)));
  });

  get stored(): StoredTab {
    return { ...this.visit.arrangement, opened: this.visit.opened, page: this.page };
  }

  /** The next visit's table may already have taken its place. */
  release(table: KubetendTable) {
    if (this.table === table) this.table = undefined;
  }

  can = (step: -1 | 1) => (step < 0 ? this.#back : this.#ahead).length > 0;

  step(by: -1 | 1) {
    const visits = [...this.#back, this.visit, ...this.#ahead];
    const index = this.#back.length + by;
    const visit = visits[index];
    if (visit) [this.#back, this.visit, this.#ahead] = [visits.slice(0, index), visit, visits.slice(index + 1)];
  }

  show(visit: Visit) {
    shell.uncover();
    [this.#back, this.visit, this.#ahead] = [[...this.#back, this.visit].slice(-MOST_VISITS), visit, []];
  }

  go(change: Partial<Place>) {
    const place = { ...this.place, ...change };
    shell.uncover();
    if (!isSamePlace(place, this.place)) this.show(this.visit.moved(place));
  }

  openKind({ resource, namespaced }: Pick<Kind, 'resource' | 'namespaced'>) {
    if (this.visit.insight) this.show(new Visit({ ...this.place, resource, namespaced }));
    else this.go({ resource, namespaced });
  }

  /** Gives the kind that was typed its own name, with no step in the history. */
  settle({ resource, namespaced }: Kind) {
    const { arrangement, typed, opened, place } = this.visit;
    const row = typed?.opened ? { ...typed.opened, namespace: namespaced ? typed.opened.namespace : '' } : opened;
    this.visit = Visit.of({ ...arrangement, place: { ...place, resource, namespaced } }, row);
  }

  /** All but drift are about namespaces, whichever kind was on screen. */
  openInsight(insight: InsightPage, opened: RowId | null = null) {
    const place = insight === 'drift' ? this.place : { ...this.place, resource: 'pods', namespaced: true };
    if (insight === this.visit.insight && !opened) shell.uncover();
    else this.show(Object.assign(new Visit(place), { insight, opened }));
  }

  follow(
    {
      context,
      resource,
      namespace,
      name,
      selector = '',
      filter = '',
    }: Pick<Link, 'context' | 'resource' | 'namespace' | 'name'> & Partial<Link>,
    page = 'Summary',
  ) {
    if (resource === 'helm') return this.openInsight('helm', { context, namespace, name });
    this.page = page;
    if (name) return this.openObject(resource, { context, namespace, name });
    const namespaced = !!namespace || resource === 'pods';
    this.show(
      Object.assign(
        new Visit({ contexts: [context], resource, namespaced, namespaces: namespace ? [namespace] : [] }),
        { selector, filter },
      ),
    );
  }

  /** The context that is open already keeps its namespaces, however they were reached. */
  openContext(id: string) {
    const { contexts, namespaces } = this.place;
    const isOpen = contexts.length === 1 && contexts[0] === id;
    this.go({ contexts: [id], namespaces: isOpen ? namespaces : namespacesOf(id) });
  }

  /** Opens an object's pane beside a table that has its row. */
  openObject(resource: string, id: RowId) {
    const { context, namespace } = id;
    const contexts = this.place.contexts.includes(context) ? this.place.contexts : [context];
    const namespaces = contexts === this.place.contexts ? this.place.namespaces : namespacesOf(context);
    let visit = new Visit({ contexts, resource, namespaced: !!namespace, namespaces });
    if (!visit.sources.some((source) => source.context === context && (source.namespace ?? namespace) === namespace))
      visit = new Visit({ ...visit.place, namespaces: [namespace] });
    this.show(Object.assign(visit, { opened: id, cursor: id }));
  }

  /** The user has chosen this very context, so a stop by hand no longer holds. */
  chooseContext(id: string) {
    this.openContext(id);
    resume(id);
  }

  toggleContext(id: string) {
    if (!this.place.contexts.length) return this.chooseContext(id);
    if (!this.place.contexts.includes(id)) resume(id);
    this.go({ contexts: toggled(this.place.contexts, id) });
  }

  hasAll = (contexts: string[]) => contexts.every((id) => this.place.contexts.includes(id));

  /** Ticks them all or, if all are ticked, none. */
  toggleGroup(group: string[]) {
    const { contexts } = this.place;
    this.go({
      contexts: this.hasAll(group)
        ? contexts.filter((id) => !group.includes(id))
        : [...new Set([...contexts, ...group])],
    });
  }

  openGroup = (contexts: string[]) => this.go({ contexts, namespaces: null });

  chooseNamespaces(namespaces: string[] | null, kind?: Pick<Kind, 'resource' | 'namespaced'>) {
    rememberNamespaces(this.place.contexts, namespaces);
    if (kind && this.visit.insight)
      return this.show(new Visit({ ...this.place, resource: kind.resource, namespaced: kind.namespaced, namespaces }));
    this.go({ namespaces, ...(kind && { resource: kind.resource, namespaced: kind.namespaced }) });
  }

  /** Gives contexts their new ids in every visit. */
  rename(renamed: Renamed) {
    const follow = (visit: Visit) =>
      visit.place.contexts.every((id) => renamed(id) === id) ? visit : visit.renewed(renamed);
    [this.#back, this.visit, this.#ahead] = [this.#back.map(follow), follow(this.visit), this.#ahead.map(follow)];
  }
}

export const [getTab, setTab] = createContext<Tab>();
