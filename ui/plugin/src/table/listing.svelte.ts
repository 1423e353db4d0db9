import type { RowId, Sort, ViewSource } from '../api/index.js';
import { live } from '../shared/live.svelte.js';

/** What a table shows. */
export interface Place {
  contexts: string[];
  resource: string;
  namespaced: boolean;
  /** Null is each context's own namespace, and an empty list is all namespaces. */
  namespaces: string[] | null;
}

const NEWEST_FIRST: Sort = { column: 'Last Seen', descending: false };

/** A place, and how the user has its rows arranged. It outlasts the table that draws it. */
export class Listing {
  filter = $state('');
  selector = $state('');
  problemsOnly = $state(false);
  /** The order that the user has chosen. */
  sort = $state.raw<Sort | null>(null);
  /** The row that the keys move from. */
  cursor = $state.raw<RowId | null>(null);
  /** The rows that are selected together, by `keyOf`. */
  marked = $state.raw(new Map<string, RowId>());
  offset = 0;
  /** Fixed on arrival, so that a shell that changes its namespace does not move the view. */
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

  /** The order in force. */
  get order(): Sort | null {
    return this.sort ?? (['events', 'events.events.k8s.io'].includes(this.place.resource) ? NEWEST_FIRST : null);
  }

  /** Ascending, descending, then the natural order again. */
  sortBy(column: string) {
    const again = this.order?.column === column;
    this.sort = again && this.order?.descending ? null : { column, descending: again };
  }
}
