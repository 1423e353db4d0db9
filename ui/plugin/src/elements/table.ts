import type { Frame, Row, RowId } from '../api/index.js';
import type { Layout } from '../shared/layout.js';
import { measureIn } from '../shared/measure.js';
import type { Column } from '../table/columns.js';
import type { Listing } from '../table/listing.svelte.js';
import type { Table } from '../table/table.svelte.js';
import { define } from './base.js';
import { MultiContextElement } from './base-element.svelte.js';
import TableElement from './TableElement.svelte';

export type { ElementEvents } from './base.js';
export { emptyLayout, MIN_COLUMN_WIDTH, movedTo, withColumn, type Layout } from '../shared/layout.js';
export { idOf, keyOf } from '../shared/rows.js';
export { textOf, type Column } from '../table/columns.js';
export { Listing, type Place } from '../table/listing.svelte.js';

const PLACE_ATTRIBUTES = ['resource', 'context', 'namespace'];

/** Converts the attribute `namespace` to `Place.namespaces`. */
function parseNamespaces(attribute: string | null): string[] | null {
  if (attribute === '*') return [];
  return attribute ? [attribute] : null;
}

/**
 * `<kubetend-table>`: one kind, live, over one or more contexts.
 *
 * Attributes: `resource`, `context`, `namespace` (`*` is all), `filter`, `selector`, `wide`, `usage`, `verdicts`,
 * `compact`, `label`, `bare` and `offers`. Slot: `empty`.
 * Events: `kubetend-select`, `-open`, `-aside`, `-menu`, `-layout`, `-status`, `-login` and `-error`.
 */
export class KubetendTable extends MultiContextElement<Table> {
  static readonly observedAttributes = [
    ...PLACE_ATTRIBUTES,
    'filter',
    'selector',
    'wide',
    'usage',
    'verdicts',
    'compact',
    'label',
    'bare',
    'offers',
  ];
  protected readonly component: unknown = TableElement;
  #listing: Listing | null = null;
  #layout: Layout | null = null;

  constructor() {
    super();
    this.adopt('listing');
    this.adopt('layout');
  }

  /** The listing to show. If set, it replaces `resource`, `contexts`, `namespace`, `filter` and `selector`. */
  get listing(): Listing | null {
    return this.#listing;
  }

  set listing(listing: Listing | null) {
    this.#listing = listing;
    this.update();
  }

  /** The layout of the columns, until the user changes it. */
  get layout(): Layout | null {
    return this.#layout;
  }

  set layout(layout: Layout | null) {
    this.#layout = layout;
    this.update();
  }

  /** The last frame: the totals, the status of each source and the visible rows. */
  get frame(): Frame | undefined {
    return this.handle?.frame;
  }

  /** All columns in the user's order, including hidden ones. */
  get columns(): Column[] {
    return this.handle?.columns ?? [];
  }

  /** The cursor's row or, if the table does not have that row, the first visible one. */
  get row(): RowId | undefined {
    return this.handle?.selection.row;
  }

  /** The rectangle of the first visible selected row, for placing a menu beside it. */
  get selectedBox(): DOMRect | undefined {
    return this.root.querySelector('[aria-selected="true"]')?.getBoundingClientRect();
  }

  /** Reads the rows with these ids, visible or not. Ids that the table does not have are skipped. */
  async rows(ids: RowId[]): Promise<Row[]> {
    return (await this.handle?.rows(ids)) ?? [];
  }

  /** Adds a row to the selection, or removes it. */
  toggle(id: RowId): void {
    this.handle?.selection.toggle(id);
  }

  /** Restarts the stopped watchers of one context, or of all, including those of the usage columns. */
  resume(context?: string): void {
    this.handle?.resume(context);
  }

  selectAll(): void {
    this.handle?.selection.selectAll();
  }

  clearSelection(): void {
    this.handle?.selection.clear();
  }

  protected read() {
    const resource = this.getAttribute('resource');
    const namespaces = parseNamespaces(this.getAttribute('namespace'));
    const place = this.listing?.place ?? { contexts: this.contexts, resource, namespaced: true, namespaces };
    if (!place.contexts.length) return 'No context is chosen.';
    if (!place.resource) return 'No kind is chosen.';
    measureIn(this.root);
    return {
      hostListing: this.listing,
      place,
      filter: this.getAttribute('filter') ?? '',
      selector: this.getAttribute('selector') ?? '',
      layout: this.layout,
      wide: this.hasAttribute('wide'),
      usage: this.hasAttribute('usage'),
      verdicts: this.hasAttribute('verdicts'),
      compact: this.hasAttribute('compact'),
      bare: this.hasAttribute('bare'),
      label: this.getAttribute('label') ?? place.resource,
    };
  }
}

declare global {
  interface HTMLElementTagNameMap {
    'kubetend-table': KubetendTable;
  }
}

define('kubetend-table', KubetendTable);
