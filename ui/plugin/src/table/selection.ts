import type { Row, RowId } from '../api/index.js';
import { idOf, keyOf } from '../shared/rows.js';
import type { Table } from './table.svelte.js';

const CHECK_INTERVAL_MS = 500;

/** Moves a table's cursor and selects its rows. Most rows exist only in the backend, so a range is read from there. */
export class Selection {
  /** The index to which the cursor has moved, while no frame has delivered that row yet. */
  #pendingIndex: number | undefined;
  /** The index at which a Shift range begins, and the rows that were selected before it. */
  #anchor: { index: number; kept: RowId[] } | undefined;
  /** Increases with each change of the selection, so that a late reply from the backend cannot overwrite one. */
  #version = 0;
  #checkTimer: ReturnType<typeof setTimeout> | undefined;
  #checkedArrangement = '';

  constructor(readonly table: Table) {}

  isCursor = ({ context, namespace, name }: RowId) => {
    const { cursor } = this.table.listing;
    return name === cursor?.name && namespace === cursor.namespace && context === cursor.context;
  };

  has = (id: RowId) => (this.table.listing.marked.size ? this.table.listing.marked.has(keyOf(id)) : this.isCursor(id));

  /** The index of the cursor's row. */
  get index(): number | undefined {
    const { frame } = this.table;
    const inFrame = frame?.rows.findIndex(this.isCursor) ?? -1;
    if (this.#pendingIndex !== undefined) return this.#pendingIndex;
    if (frame && inFrame >= 0) return frame.start + inFrame;
    return frame?.selectedIndex ?? undefined;
  }

  /** The cursor's row or, if the table does not have that row, the first visible one. */
  get row(): RowId | undefined {
    const { listing, rowAt } = this.table;
    const first = rowAt(listing.offset);
    return this.index !== undefined && listing.cursor ? listing.cursor : first && idOf(first);
  }

  moveTo(index: number) {
    this.#anchor = undefined;
    this.#setCursor(index);
  }

  extendTo(index: number) {
    const { marked } = this.table.listing;
    if (!marked.size && this.#anchor) this.#anchor.kept = [];
    this.#anchor ??= { index: this.index ?? index, kept: [...marked.values()] };
    const { index: from, kept } = this.#anchor;
    this.#setCursor(index);
    this.#markRange(Math.min(from, index), Math.abs(from - index) + 1, kept);
  }

  toggle(id: RowId) {
    const { marked } = this.table.listing;
    const others = [...marked].flatMap(([key, other]) => (key === keyOf(id) ? [] : other));
    this.table.listing.cursor = idOf(id);
    this.#anchor = undefined;
    this.#setMarked(marked.has(keyOf(id)) ? others : [...others, id]);
  }

  selectAll = () => this.#markRange(0, this.table.frame?.total ?? 0, []);

  clear() {
    this.#anchor = undefined;
    this.#setMarked([]);
  }

  /** Call this with each frame. It deselects rows that were deleted or filtered out. */
  onFrame() {
    const { frame, listing } = this.table;
    if (this.#anchor) this.#anchor.index += frame?.shift ?? 0;
    if (this.#pendingIndex !== undefined && frame?.total)
      this.#setCursor(Math.min(this.#pendingIndex, frame.total - 1));
    if (!listing.marked.size || this.#checkTimer) return;
    const arrangement = JSON.stringify(listing.arrangement);
    const delay = arrangement === this.#checkedArrangement ? CHECK_INTERVAL_MS : 0;
    this.#checkTimer = setTimeout(() => {
      this.#checkTimer = undefined;
      void this.#deselectMissingRows();
    }, delay);
    if (!this.table.busy) this.#checkedArrangement = arrangement;
  }

  async #deselectMissingRows() {
    const { listing } = this.table;
    const version = this.#version;
    // The error is ignored, because the table itself reports a view that has ended.
    const rows = await this.table.rows([...listing.marked.values()]).catch(() => undefined);
    const isLoading = this.table.frame?.sources.some(({ status }) => status.state === 'starting');
    if (!rows || isLoading || version !== this.#version) return;
    if (rows.length < listing.marked.size) this.#setMarked(rows);
  }

  close() {
    clearTimeout(this.#checkTimer);
    this.#version += 1;
  }

  #setCursor(index: number) {
    const row = this.table.rowAt(index);
    this.#pendingIndex = row ? undefined : index;
    if (row) this.table.listing.cursor = idOf(row);
  }

  #markRange(start: number, count: number, kept: RowId[]) {
    const { frame, rowAt } = this.table;
    const mark = (rows: Row[]) => this.#setMarked([...kept, ...rows]);
    if (frame && rowAt(start) && rowAt(start + count - 1))
      return mark(frame.rows.slice(start - frame.start, start - frame.start + count));
    this.#version += 1;
    const version = this.#version;
    this.table.rows({ start, count }).then((rows) => {
      if (version === this.#version) mark(rows);
    }, this.table.host.showError);
  }

  #setMarked(ids: RowId[]) {
    this.#version += 1;
    this.table.listing.marked = new Map(ids.map((id) => [keyOf(id), idOf(id)]));
  }
}
