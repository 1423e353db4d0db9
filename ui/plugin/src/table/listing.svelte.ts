import type { RowId, Sort, ViewSource } from '../api/index.js';
import { live } from '../shared/live.svelte.js';

/** The contexts, resource and namespaces that a table lists. */
export interface Place {
  contexts: string[];
  resource: string;
  namespaced: boolean;
  /** Null means each context's default namespace, and an empty list means all namespaces. */
  namespaces: string[] | null;
}

const NEWEST_FIRST: Sort = { column: 'Last Seen', descending: false };

/** A `Place` with the user's filter, order, selection and scroll position. It outlives the table that draws it. */
export class Listing {
  filter = $state('');
  selector = $state('');
  problemsOnly = $state(false);
  /** The order that the user has chosen. */
  sort = $state.raw<Sort | null>(null);
  /** The row from which keyboard navigation moves. */
  cursor = $state.raw<RowId | null>(null);
  /** The rows of a multiple selection, keyed by `keyOf`. */
  marked = $state.raw(new Map<string, RowId>());
  /** The index of the first visible row. */
  offset = 0;
  /** Resolved once, so that the view stays put when someone changes a context's default namespace in a shell. */
  readonly sources: ViewSource[];

  constructor(readonly place: Place) {
    this.sources = place.contexts.flatMap((context) => {
      const chosen = place.namespaced ? (place.namespaces ?? [live.byId.get(context)?.namespace]) : [];
      return chosen.length
        ? chosen.map((namespace) => ({ context, namespace: namespace || null }))
        : [{ context, namespace: null }];
    });
  }

  get arrangement() {
    const { place, filter, selector, problemsOnly, sort } = this;
    return { place, filter, selector, problemsOnly, sort };
  }

  /** The effective order: the user's, or else the default for this resource. */
  get order(): Sort | null {
    return this.sort ?? (['events', 'events.events.k8s.io'].includes(this.place.resource) ? NEWEST_FIRST : null);
  }

  /** Cycles a column through ascending, descending and the default order. */
  sortBy(column: string) {
    const isSameColumn = this.order?.column === column;
    this.sort = isSameColumn && this.order?.descending ? null : { column, descending: isSameColumn };
  }
}
