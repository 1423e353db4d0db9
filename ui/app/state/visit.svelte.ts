import type { RowId, Sort, ViewSource } from '$plugin/api/index.js';
import { live } from '$plugin/shared/live.svelte.js';
import type { Arrangement, InsightPage, Place } from './formats.js';

/** Gives a context's id after a rename. */
export type Renamed = (id: string) => string;

export const keyOf = ({ context, namespace, name }: RowId) => JSON.stringify([context, namespace, name]);
export const idOf = ({ context, namespace, name }: RowId): RowId => ({ context, namespace, name });
export const isSamePlace = (a: Place, b: Place) =>
  a.resource === b.resource &&
  JSON.stringify([a.contexts, a.namespaces]) === JSON.stringify([b.contexts, b.namespaces]);
export const renamedPlace = (place: Place, renamed: Renamed): Place => ({
  ...place,
  contexts: [...new Set(place.contexts.map(renamed))],
});

const NEWEST_FIRST: Sort = { column: 'Last Seen', descending: false };

/** One step of back and forward: a place, and how the user had it arranged. */
export class Visit {
  filter = $state('');
  selector = $state('');
  problemsOnly = $state(false);
  /** The order that the user has chosen. */
  sort = $state.raw<Sort | null>(null);
  /** The row that the keys move from. */
  cursor = $state.raw<RowId | null>(null);
  /** The rows that are selected together, by `keyOf`. */
  marked = $state.raw(new Map<string, RowId>());
  /** The object in the pane. */
  opened = $state.raw<RowId | null>(null);
  /** The page that stands in place of the table. */
  insight?: InsightPage;
  /** Set while its kind is as someone typed it, with the object to open once that has been looked up. */
  typed?: { opened: RowId | null };
  offset = 0;
  /** Fixed on arrival, so that a shell that changes its namespace does not move the view. */
  readonly sources: ViewSource[];
  /** The contexts that were missing on arrival, so that their own namespaces are not known. */
  readonly missing: string[];

  constructor(readonly place: Place) {
    this.missing = place.contexts.filter((context) => !live.byId.has(context));
    this.sources = place.contexts.flatMap((context) => {
      const chosen = place.namespaced ? (place.namespaces ?? [live.byId.get(context)?.namespace]) : [];
      return chosen.length
        ? chosen.map((namespace) => ({ context, namespace: namespace || null }))
        : [{ context, namespace: null }];
    });
  }

  static of({ place, filter, selector, problemsOnly, sort, insight }: Arrangement, opened: RowId | null = null): Visit {
    return Object.assign(new Visit(place), { filter, selector, problemsOnly, sort, insight, opened, cursor: opened });
  }

  get arrangement(): Arrangement {
    const { place, filter, selector, problemsOnly, sort, insight } = this;
    return { place, filter, selector, problemsOnly, sort, insight };
  }

  /** The order in force. */
  get order(): Sort | null {
    return this.sort ?? (['events', 'events.events.k8s.io'].includes(this.place.resource) ? NEWEST_FIRST : null);
  }

  /** Ascending, descending, then the natural order again. */
  sortBy(column: string) {
    const again = this.order?.column === column;
    this.sort = again && this.order?.descending ? null : { column, descending: again };
  }

  /** The same arrangement in another place, as far as it makes sense there. */
  moved(place: Place): Visit {
    return place.resource === this.place.resource ? Visit.of({ ...this.arrangement, place }) : new Visit(place);
  }

  /** The same visit, on the contexts as they are now. */
  renewed(renamed: Renamed): Visit {
    const row = (id: RowId) => ({ ...id, context: renamed(id.context) });
    return Object.assign(this.moved(renamedPlace(this.place, renamed)), {
      cursor: this.cursor && row(this.cursor),
      opened: this.opened && row(this.opened),
      marked: new Map([...this.marked.values()].map(row).map((id) => [keyOf(id), id])),
      offset: this.offset,
    });
  }
}
