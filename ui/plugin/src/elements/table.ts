import type { Frame, Row, RowId } from '../api/index.js';
import type { Layout } from '../shared/layout.js';
import { measureIn } from '../shared/measure.js';
import type { Column } from '../table/columns.js';
import type { Listing } from '../table/listing.svelte.js';
import type { Table } from '../table/table.svelte.js';
import { define } from './base.js';
import { SpanningPart } from './part.svelte.js';
import TableElement from './TableElement.svelte';

export type { ElementEvents } from './base.js';
export type { Layout } from '../shared/layout.js';
export { textOf, type Column } from '../table/columns.js';
export { Listing, type Place } from '../table/listing.svelte.js';

const PLACE = ['resource', 'context', 'namespace'];

/**
 * `<kubetend-table>`: one kind, live, over one or more contexts.
 *
 * Attributes: `resource`, `context`, `namespace` (`*` is all), `filter`, `selector`, `wide`, `usage`, `label`, `bare`
 * and `offers`. Slot: `empty`.
 * Events: `kubetend-select`, `-open`, `-aside`, `-menu`, `-layout`, `-status`, `-login` and `-error`.
 */
export class KubetendTable extends SpanningPart<Table> {
  static readonly observedAttributes = [...PLACE, 'filter', 'selector', 'wide', 'usage', 'label', 'bare', 'offers'];
  protected readonly component: unknown = TableElement;
  #listing: Listing | null = null;
  #layout: Layout | null = null;

  constructor() {
    super();
    this.adopt('listing');
    this.adopt('layout');
  }

  /** What it shows, in place of `resource`, the contexts, `namespace`, `filter` and `selector`. */
  get listing(): Listing | null {
    return this.#listing;
  }

  set listing(listing: Listing | null) {
    this.#listing = listing;
    this.update();
  }

  /** How its columns are arranged, until the user changes that. */
  get layout(): Layout | null {
    return this.#layout;
  }

  set layout(layout: Layout | null) {
    this.#layout = layout;
    this.update();
  }

  /** What it has last drawn: the totals, the sources' states and the rows in sight. */
  get frame(): Frame | undefined {
    return this.handle?.frame;
  }

  /** In the user's order, the hidden ones too. */
  get columns(): Column[] {
    return this.handle?.columns ?? [];
  }

  /** The row of the cursor or, if that is not in the table, the first in sight. */
  get row(): RowId | undefined {
    return this.handle?.selection.row;
  }

  /** Where the first selected row in sight is, for a menu beside it. */
  get selectedBox(): DOMRect | undefined {
    return this.root.querySelector('[aria-selected="true"]')?.getBoundingClientRect();
  }

  /** Those of these rows that the table has, in sight or not. */
  async rows(ids: RowId[]): Promise<Row[]> {
    return (await this.handle?.rows(ids)) ?? [];
  }

  /** Selects a row beside the others, or unselects it. */
  toggle(id: RowId): void {
    this.handle?.selection.toggle(id);
  }

  /** Starts again its watchers that have stopped, also those of the usage columns: of one context, or all. */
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
    const [resource, , namespace] = PLACE.map((name) => this.getAttribute(name));
    const namespaces = namespace === '*' ? [] : namespace ? [namespace] : null;
    const place = this.listing?.place ?? { contexts: this.contexts, resource, namespaced: true, namespaces };
    if (!place.contexts.length) return 'No context is chosen.';
    if (!place.resource) return 'No kind is chosen.';
    measureIn(this.root);
    const [wide, usage, bare] = ['wide', 'usage', 'bare'].map((name) => this.hasAttribute(name));
    const [filter, selector] = ['filter', 'selector'].map((name) => this.getAttribute(name) ?? '');
    const label = this.getAttribute('label') ?? place.resource;
    return { given: this.listing, place, filter, selector, layout: this.layout, wide, usage, bare, label };
  }
}

declare global {
  interface HTMLElementTagNameMap {
    'kubetend-table': KubetendTable;
  }
}

define('kubetend-table', KubetendTable);
