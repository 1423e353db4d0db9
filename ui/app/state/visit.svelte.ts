import type { RowId } from 'tauri-plugin-kubetend-api';
import { live } from 'tauri-plugin-kubetend-api/svelte';
import { keyOf, Listing } from 'tauri-plugin-kubetend-api/table';
import type { Arrangement, InsightPage, Place } from './formats.js';

/** Maps a context's old id to its new one. An id that was not renamed maps to itself. */
export type ContextIdMapper = (id: string) => string;

export const isSamePlace = (a: Place, b: Place) =>
  a.resource === b.resource &&
  JSON.stringify([a.contexts, a.namespaces]) === JSON.stringify([b.contexts, b.namespaces]);
export const renamePlaceContexts = (place: Place, newIdOf: ContextIdMapper): Place => ({
  ...place,
  contexts: [...new Set(place.contexts.map(newIdOf))],
});

/** One entry in a tab's history: a place, with the filters, sort order and selection that the user had there. */
export class Visit extends Listing {
  /** The object that is open in the detail pane. */
  opened = $state.raw<RowId | null>(null);
  /** The insight page that is shown instead of the table. */
  insight?: InsightPage;
  /**
   * Set while `place.resource` is a name from the command line that discovery has not resolved. It holds the object to
   * open afterwards.
   */
  unresolvedKind?: { opened: RowId | null };
  /** The contexts that did not exist when the visit was created, so that their default namespaces are not known. */
  readonly missingContexts: string[];
  /** Whether a change of the kubeconfig made this visit, and not the user. */
  isRebuilt = false;

  constructor(place: Place) {
    super(place);
    this.missingContexts = place.contexts.filter((context) => !live.byId.has(context));
  }

  static from(
    { place, filter, selector, problemsOnly, sort, insight }: Arrangement,
    opened: RowId | null = null,
  ): Visit {
    return Object.assign(new Visit(place), { filter, selector, problemsOnly, sort, insight, opened, cursor: opened });
  }

  override get arrangement(): Arrangement {
    return { ...super.arrangement, insight: this.insight };
  }

  /** Returns a visit to another place. The filters and the sort order carry over only if the kind is the same. */
  withPlace(place: Place): Visit {
    if (place.resource !== this.place.resource) return new Visit(place);
    const unresolvedKind = this.unresolvedKind && { opened: null };
    return Object.assign(Visit.from({ ...this.arrangement, place }), { unresolvedKind });
  }

  /** Returns a copy with the new context ids, and with each context's current default namespace. */
  withRenamedContexts(newIdOf: ContextIdMapper): Visit {
    const renameRow = (id: RowId) => ({ ...id, context: newIdOf(id.context) });
    return Object.assign(this.withPlace(renamePlaceContexts(this.place, newIdOf)), {
      cursor: this.cursor && renameRow(this.cursor),
      opened: this.opened && renameRow(this.opened),
      marked: new Map([...this.marked.values()].map(renameRow).map((id) => [keyOf(id), id])),
      offset: this.offset,
      isRebuilt: true,
    });
  }
}
