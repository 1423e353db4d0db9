import type { Row, RowId } from '../api/index.js';
import { idOf, keyOf } from '../shared/rows.js';
import type { Table } from './table.svelte.js';

const CHECK_PERIOD = 500;

/** Moves a table's cursor and marks its rows. Most rows are in the backend, so a range is read from there. */
export class Selection {
  /** Where the keys have moved to, until a frame brings that row. */
  #awaited: number | undefined;
  /** Where a range begins, and what was marked before it. */
  #anchor: { index: number; kept: RowId[] } | undefined;
  /** Counts changes of the marks, so that a late answer undoes none. */
  #changes = 0;
  #check: ReturnType<typeof setTimeout> | undefined;
  #checked = '';

  constructor(readonly table: Table) {}

  isCursor = ({ context, namespace, name }: RowId) => {
    const { cursor } = this.table.listing;
    return name === cursor?.name && namespace === cursor.namespace && context === cursor.context;
  };

  has = (id: RowId) => (this.table.listing.marked.size ? this.table.listing.marked.has(keyOf(id)) : this.isCursor(id));

  /** The cursor's position. */
  get index(): number | undefined {
    const { frame } = this.table;
    const near = frame?.rows.findIndex(this.isCursor) ?? -1;
    return this.#awaited ?? (frame && near >= 0 ? frame.start + near : (frame?.selectedIndex ?? undefined));
  }

  /** The row of the cursor or, if that is not in the table, the first in sight. */
  get row(): RowId | undefined {
    const { listing, rowAt } = this.table;
    const first = rowAt(listing.offset);
    return this.index !== undefined && listing.cursor ? listing.cursor : first && idOf(first);
  }

  moveTo(index: number) {
    this.#anchor = undefined;
    this.#point(index);
  }

  extendTo(index: number) {
    const { marked } = this.table.listing;
    if (!marked.size && this.#anchor) this.#anchor.kept = [];
    const { index: from, kept } = (this.#anchor ??= { index: this.index ?? index, kept: [...marked.values()] });
    this.#point(index);
    this.#markRange(Math.min(from, index), Math.abs(from - index) + 1, kept);
  }

  toggle(id: RowId) {
    const { marked } = this.table.listing;
    const others = [...marked].flatMap(([key, other]) => (key === keyOf(id) ? [] : other));
    this.table.listing.cursor = idOf(id);
    this.#anchor = undefined;
    this.#mark(marked.has(keyOf(id)) ? others : [...others, id]);
  }

  selectAll = () => this.#markRange(0, this.table.frame?.total ?? 0, []);

  clear() {
    this.#anchor = undefined;
    this.#mark([]);
  }

  /** Call this with each frame. Rows that are deleted or filtered out do not stay selected. */
  follow() {
    const { frame, listing } = this.table;
    if (this.#anchor) this.#anchor.index += frame?.shift ?? 0;
    if (this.#awaited !== undefined && frame?.total) this.#point(Math.min(this.#awaited, frame.total - 1));
    if (!listing.marked.size || this.#check) return;
    const arrangement = JSON.stringify(listing.arrangement);
    const check = async () => {
      const changes = this.#changes;
      // A view that has ended says so itself.
      const rows = await this.table.rows([...listing.marked.values()]).catch(() => undefined);
      const isLoading = this.table.frame?.sources.some(({ status }) => status.state === 'starting');
      if (rows && !isLoading && changes === this.#changes && rows.length < listing.marked.size) this.#mark(rows);
    };
    this.#check = setTimeout(
      () => ((this.#check = undefined), check()),
      arrangement === this.#checked ? CHECK_PERIOD : 0,
    );
    if (!this.table.busy) this.#checked = arrangement;
  }

  close() {
    clearTimeout(this.#check);
    this.#changes += 1;
  }

  #point(index: number) {
    const row = this.table.rowAt(index);
    this.#awaited = row ? undefined : index;
    if (row) this.table.listing.cursor = idOf(row);
  }

  #markRange(start: number, count: number, kept: RowId[]) {
    const { frame, rowAt } = this.table;
    const mark = (rows: Row[]) => this.#mark([...kept, ...rows]);
    if (frame && rowAt(start) && rowAt(start + count - 1))
      return mark(frame.rows.slice(start - frame.start, start - frame.start + count));
    const changes = (this.#changes += 1);
    this.table.rows({ start, count }).then((rows) => changes === this.#changes && mark(rows), this.table.host.fail);
  }

  #mark(ids: RowId[]) {
    this.#changes += 1;
    this.table.listing.marked = new Map(ids.map((id) => [keyOf(id), idOf(id)]));
  }
}
