/** Which columns a table has, and in what order. */

import type { Frame, Row } from '../api/index.js';
import { cellText } from '../shared/format.js';
import { live } from '../shared/live.svelte.js';
import type { Layout } from '../shared/layout.js';
import type { Listing } from './listing.svelte.js';

export interface Column {
  /** What a sort calls it. */
  id: string;
  title: string;
  /** Its place among the row's cells, unless it is the context or the namespace. */
  cell?: number;
  /** Whether it takes the row's tone. */
  toned?: boolean;
  /** Whether kubectl shows it only with `-o wide`. */
  wide?: boolean;
  /** The name cannot be hidden, and stays in sight. */
  isName?: boolean;
  shown: boolean;
  /** In pixels, if the user has chosen one. */
  width?: number;
}

export function columnsOf(frame: Frame, { place, sources }: Listing, layout: Layout) {
  const namespaces = new Set(sources.map(({ namespace }) => namespace));
  const toned = ['status', 'phase', 'state', 'ready', 'type']
    .map((name) => frame.columns.find((column) => column.name.toLowerCase() === name))
    .find(Boolean);
  const natural: Omit<Column, 'shown'>[] = [
    ...(place.contexts.length > 1 ? [{ id: '@context', title: 'Context' }] : []),
    ...(place.namespaced && frame.rows[0]?.namespace !== '' && (namespaces.size > 1 || namespaces.has(null))
      ? [{ id: '@namespace', title: 'Namespace' }]
      : []),
    ...frame.columns.map((column, cell) => {
      const { id, name, wide } = column;
      return { id, title: name, cell, wide, toned: column === toned, isName: id === 'Name' && !wide };
    }),
  ];
  return ordered(natural, layout.order).map((column): Column => {
    const { shown, width } = layout.columns.find(({ id }) => id === column.id) ?? {};
    return { ...column, width, shown: column.isName || (shown ?? (layout.wide || !column.wide)) };
  });
}

/** In the given order. A column that it lacks comes after the one that naturally precedes it. */
export function ordered<Item extends { id: string }>(natural: Item[], order: string[]): Item[] {
  const result = [...new Set(order)].flatMap((id) => natural.find((column) => column.id === id) ?? []);
  natural.forEach((column, index) => {
    if (!result.includes(column))
      result.splice(result.findIndex((other) => other === natural[index - 1]) + 1, 0, column);
  });
  return result;
}

/** A cell as the table shows it. */
export function textOf(row: Row, column: Column, now: () => number = Date.now): string {
  if (column.cell === undefined) return column.id === '@context' ? live.name(row.context) : row.namespace;
  return cellText(row.cells[column.cell] ?? '', now);
}
