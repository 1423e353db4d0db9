/** Which columns a table has, and in what order. */

import type { Frame, Row } from '../api/index.js';
import { cellText } from '../shared/format.js';
import { live } from '../shared/live.svelte.js';
import type { Layout } from '../shared/layout.js';
import type { Listing } from './listing.svelte.js';

export interface Column {
  /** The name by which a `Sort` refers to the column. */
  id: string;
  title: string;
  /** The column's index in a row's cells. The context and namespace columns have none. */
  cell?: number;
  /** Whether the column is coloured with the row's tone. */
  toned?: boolean;
  /** Whether kubectl shows it only with `-o wide`. */
  wide?: boolean;
  /** Whether this is the name column, which cannot be hidden and does not scroll out of view. */
  isName?: boolean;
  shown: boolean;
  /** In pixels, if the user has chosen one. */
  width?: number;
}

export function columnsOf(frame: Frame, { place, sources }: Listing, layout: Layout) {
  const namespaces = new Set(sources.map(({ namespace }) => namespace));
  const statusColumn = ['status', 'phase', 'state', 'ready', 'type']
    .map((name) => frame.columns.find((column) => column.name.toLowerCase() === name))
    .find(Boolean);
  const spansNamespaces = namespaces.size > 1 || namespaces.has(null);
  const hasNamespaceColumn = place.namespaced && frame.rows[0]?.namespace !== '' && spansNamespaces;
  const natural: Omit<Column, 'shown'>[] = [
    ...(place.contexts.length > 1 ? [{ id: '@context', title: 'Context' }] : []),
    ...(hasNamespaceColumn ? [{ id: '@namespace', title: 'Namespace' }] : []),
    ...frame.columns.map((column, cell) => {
      const { id, name, wide } = column;
      return { id, title: name, cell, wide, toned: column === statusColumn, isName: id === 'Name' && !wide };
    }),
  ];
  return sortByOrder(natural, layout.order).map((column): Column => {
    const { shown, width } = layout.columns.find(({ id }) => id === column.id) ?? {};
    return { ...column, width, shown: column.isName || (shown ?? (layout.wide || !column.wide)) };
  });
}

/** Sorts columns by `order`. A column that is not in `order` follows the one that precedes it in `natural`. */
export function sortByOrder<Item extends { id: string }>(natural: Item[], order: string[]): Item[] {
  const result = [...new Set(order)].flatMap((id) => natural.find((column) => column.id === id) ?? []);
  natural.forEach((column, index) => {
    if (result.includes(column)) return;
    const predecessor = result.findIndex((other) => other === natural[index - 1]);
    result.splice(predecessor + 1, 0, column);
  });
  return result;
}

/** A cell as the table shows it. */
export function textOf(row: Row, column: Column, now: () => number = Date.now): string {
  if (column.cell === undefined) return column.id === '@context' ? live.labelOf(row.context) : row.namespace;
  return cellText(row.cells[column.cell] ?? '', now);
}
