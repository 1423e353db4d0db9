import { createContext, tick } from 'svelte';
import { resumeContext, type Kind, type Link, type RowId } from 'tauri-plugin-kubetend-api';
import { toggled } from '../lib/lists.js';
import type { KubetendTable } from 'tauri-plugin-kubetend-api/table';
import type { LiveInsight } from './insight.svelte.js';
import type { InsightPage, Place, StoredTab } from './formats.js';
import { kinds } from './kinds.svelte.js';
import { notices } from './notices.svelte.js';
import { hasProduction, isProduction } from './production.js';
import { rememberedNamespaces, rememberNamespaces } from './saved.js';
import { shell } from './shell.svelte.js';
import { isSamePlace, Visit, type ContextIdMapper } from './visit.svelte.js';

const MAX_HISTORY = 100;
export const INSIGHT_TITLES = {
  overview: 'Overview',
  problems: 'Problems',
  timeline: 'What changed',
  helm: 'Helm releases',
  gitops: 'GitOps',
};

/**
 * Resumes a stopped context after the next render. By then the previous view has closed, so its watchers do not
 * restart.
 */
function resumeAfterRender(context: string) {
  tick()
    .then(() => resumeContext(context))
    .catch(notices.showError);
}

/**
 * One tab of the window: its current visit, its back and forward history, and its table. Only the tab on screen has a
 * table, so only that tab has watchers.
 */
export class Tab {
  #back = $state.raw<Visit[]>([]);
  #forward = $state.raw<Visit[]>([]);
  visit: Visit;
  /** The selected page of the detail pane. The next object opens on the same page. */
  detailPage: string;
  table = $state.raw<KubetendTable>();
  /** Set while the tab is on screen. It has an answer only while its problems are watched. */
  problems = $state.raw<LiveInsight<'problems'>>();

  constructor(visit: Visit, detailPage = 'Summary') {
    this.visit = $state.raw(visit);
    this.detailPage = $state(detailPage);
  }

  get place(): Place {
    return this.visit.place;
  }

  // Going to another kind keeps the same array, so `kinds` and the sidebar are not recomputed.
  readonly #contexts = $derived(this.place.contexts);
  readonly kinds = $derived(kinds.servedBy(this.#contexts));
  readonly title = $derived.by(() => {
    const { insight } = this.visit;
    const kind = kinds.label(this.place.resource);
    if (insight === 'drift') return `Drift of ${kind}`;
    return insight ? INSIGHT_TITLES[insight] : kind;
  });
  /** The tab's contexts in which a namespace on screen is production. */
  readonly productionContexts = $derived.by(() => {
    const { contexts, namespaced, namespaces } = this.place;
    const shownNamespaces = namespaced ? namespaces : [];
    return contexts.filter((context) =>
      shownNamespaces ? hasProduction(context, shownNamespaces) : isProduction(context),
    );
  });

  toStored(): StoredTab {
    return { ...this.visit.arrangement, opened: this.visit.opened, page: this.detailPage };
  }

  /** Forgets a table that is being unmounted, unless the next visit's table has already replaced it. */
  releaseTable(table: KubetendTable) {
    if (this.table === table) this.table = undefined;
  }

  /** Whether the history has a visit before (-1) or after (1) the current one. */
  canNavigate = (direction: -1 | 1) => (direction < 0 ? this.#back : this.#forward).length > 0;

  navigate(direction: -1 | 1) {
    const visits = [...this.#back, this.visit, ...this.#forward];
    const index = this.#back.length + direction;
    const visit = visits[index];
    if (!visit) return;
    this.#back = visits.slice(0, index);
    this.visit = visit;
    this.#forward = visits.slice(index + 1);
  }

  /** Adds a visit to the history and shows it. */
  show(visit: Visit) {
    shell.closeOverlays();
    this.#back = [...this.#back, this.visit].slice(-MAX_HISTORY);
    this.visit = visit;
    this.#forward = [];
  }

  goTo(change: Partial<Place>) {
    const place = { ...this.place, ...change };
    shell.closeOverlays();
    if (!isSamePlace(place, this.place)) this.show(this.visit.withPlace(place));
  }

  openKind({ resource, namespaced }: Pick<Kind, 'resource' | 'namespaced'>) {
    if (this.visit.insight) this.show(new Visit({ ...this.place, resource, namespaced }));
    else this.goTo({ resource, namespaced });
  }

  /** Replaces the kind's name from the command line with the discovered kind, without adding to the history. */
  resolveKind({ resource, namespaced }: Kind) {
    const { arrangement, unresolvedKind, opened, place } = this.visit;
    const row = unresolvedKind?.opened
      ? { ...unresolvedKind.opened, namespace: namespaced ? unresolvedKind.opened.namespace : '' }
      : opened;
    this.visit = Visit.from({ ...arrangement, place: { ...place, resource, namespaced } }, row);
  }

  /**
   * Drift compares the current kind. The other insight pages cover the chosen namespaces, whichever kind was on screen.
   */
  openInsight(insight: InsightPage, opened: RowId | null = null) {
    const place = insight === 'drift' ? this.place : { ...this.place, resource: 'pods', namespaced: true };
    if (insight === this.visit.insight && !opened) shell.closeOverlays();
    else this.show(Object.assign(new Visit(place), { insight, opened }));
  }

  /** Opens what a link points at: a Helm release, an object if the link has a name, or else a table. */
  openLink(link: Pick<Link, 'context' | 'resource' | 'namespace' | 'name'> & Partial<Link>, detailPage = 'Summary') {
    const { context, resource, namespace, name, selector = '', filter = '' } = link;
    if (resource === 'helm') return this.openInsight('helm', { context, namespace, name });
    this.detailPage = detailPage;
    if (name) return this.openObject(resource, { context, namespace, name });
    const namespaced = !!namespace || resource === 'pods';
    const visit = new Visit({ contexts: [context], resource, namespaced, namespaces: namespace ? [namespace] : [] });
    visit.selector = selector;
    visit.filter = filter;
    this.show(visit);
  }

  /**
   * Shows one context in its remembered namespaces. If it is already the only one shown, it keeps its current
   * namespaces. An empty tab starts at the overview.
   */
  openContext(id: string) {
    const { contexts, namespaces } = this.place;
    if (!contexts.length) {
      const place = { contexts: [id], resource: 'pods', namespaced: true, namespaces: rememberedNamespaces(id) };
      return this.show(Object.assign(new Visit(place), { insight: 'overview' as const }));
    }
    const isOpen = contexts.length === 1 && contexts[0] === id;
    this.goTo({ contexts: [id], namespaces: isOpen ? namespaces : rememberedNamespaces(id) });
  }

  /** Opens an object's detail pane, beside a table that includes the object's row. */
  openObject(resource: string, id: RowId) {
    const { context, namespace } = id;
    const isContextShown = this.place.contexts.includes(context);
    const contexts = isContextShown ? this.place.contexts : [context];
    const namespaces = isContextShown ? this.place.namespaces : rememberedNamespaces(context);
    let visit = new Visit({ contexts, resource, namespaced: !!namespace, namespaces });
    const includesObject = visit.sources.some(
      (source) => source.context === context && (source.namespace ?? namespace) === namespace,
    );
    if (!includesObject) visit = new Visit({ ...visit.place, namespaces: [namespace] });
    visit.opened = id;
    visit.cursor = id;
    this.show(visit);
  }

  /** Opens a context that the user has picked explicitly, and so also resumes it if the user had stopped it. */
  chooseContext(id: string) {
    this.openContext(id);
    resumeAfterRender(id);
  }

  toggleContext(id: string) {
    if (!this.place.contexts.length) {
      resumeAfterRender(id);
      return this.goTo({ contexts: [id], namespaces: rememberedNamespaces(id) });
    }
    if (!this.place.contexts.includes(id)) resumeAfterRender(id);
    this.goTo({ contexts: toggled(this.place.contexts, id) });
  }

  hasAllContexts = (contexts: string[]) => contexts.every((id) => this.place.contexts.includes(id));

  /** Ticks every context of the group, or unticks them if all are already ticked. */
  toggleGroup(group: string[]) {
    const { contexts } = this.place;
    this.goTo({
      contexts: this.hasAllContexts(group)
        ? contexts.filter((id) => !group.includes(id))
        : [...new Set([...contexts, ...group])],
    });
  }

  openGroup = (contexts: string[]) => this.goTo({ contexts, namespaces: null });

  chooseNamespaces(namespaces: string[] | null, kind?: Pick<Kind, 'resource' | 'namespaced'>) {
    rememberNamespaces(this.place.contexts, namespaces);
    const change = { namespaces, ...(kind && { resource: kind.resource, namespaced: kind.namespaced }) };
    if (kind && this.visit.insight) this.show(new Visit({ ...this.place, ...change }));
    else this.goTo(change);
  }

  /** Gives contexts their new ids in every visit. */
  renameContexts(newIdOf: ContextIdMapper) {
    const renameVisit = (visit: Visit) =>
      visit.place.contexts.every((id) => newIdOf(id) === id) ? visit : visit.withRenamedContexts(newIdOf);
    this.#back = this.#back.map(renameVisit);
    this.visit = renameVisit(this.visit);
    this.#forward = this.#forward.map(renameVisit);
  }
}

export const [getTab, setTab] = createContext<Tab>();
