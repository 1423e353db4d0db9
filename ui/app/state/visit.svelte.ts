import type { RowId } from 'tauri-plugin-kubetend-api';
import { live } from 'tauri-plugin-kubetend-api/parts/shared/live.svelte.js';
import { keyOf } from 'tauri-plugin-kubetend-api/parts/shared/rows.js';
import { Listing } from 'tauri-plugin-kubetend-api/table';
import type { Arrangement, InsightPage, Place } from './formats.js';

/** Gives a context's id after a rename. */
export type Renamed = (id: string) => string;

export const isSamePlace = (a: Place, b: Place) =>
  a.resource === b.resource &&
  JSON.stringify([a.contexts, a.namespaces]) === JSON.stringify([b.contexts, b.namespaces]);
export const renamedPlace = (place: Place, renamed: Renamed): Place => ({
  ...place,
  contexts: [...new Set(place.contexts.map(renamed))],
});

/** One step of back and forward: a place, and how the user had it arranged. */
export class Visit extends Listing {
  /** The object in the pane. */
  opened = $state.raw<RowId | null>(null);
  /** The page that stands in place of the table. */
  insight?: InsightPage;
  /** Set while its kind is as someone typed it, with the object to open once that has been looked up. */
  typed?: { opened: RowId | null };
  /** The contexts that were missing on arrival, so that their own namespaces are not known. */
  readonly missing: string[];

  constructor(place: Place) {
    super(place);
    this.missing = place.contexts.filter((context) => !live.byId.has(context));
  }

  static of({ place, filter, selector, problemsOnly, sort, insight }: Arrangement, opened: RowId | null = null): Visit {
    return Object.assign(new Visit(place), { filter, selector, problemsOnly, sort, insight, opened, cursor: opened });
  }

  override get arrangement(): Arrangement {
    return { ...super.arrangement, insight: this.insight };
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
