import type { Frame, Row } from '$plugin/api/index.js';
import { cellText } from '$plugin/shared/format.js';
import { live } from '$plugin/shared/live.svelte.js';
import type { Visit } from '../state/navigation.svelte.js';

export interface Shown {
  /** What a sort calls it. */
  id: string;
  title: string;
  /** Its place among the row's cells, unless it is the context or the namespace. */
  cell?: number;
  /** Whether it takes the row's tone. */
  toned?: boolean;
}

const WIDEST = 64;

export function shownColumns(frame: Frame, visit: Visit): Shown[] {
  const { contexts, namespaced } = visit.place;
  const namespaces = new Set(visit.sources.map(({ namespace }) => namespace));
  const toned = ['status', 'phase', 'state', 'ready', 'type']
    .map((name) => frame.columns.find((column) => column.name.toLowerCase() === name))
    .find(Boolean);
  const own = frame.columns.map((column, cell) => ({
    id: column.name,
    title: column.name,
    cell,
    toned: column === toned,
  }));
  return [
    ...(contexts.length > 1 ? [{ id: '@context', title: 'Context' }] : []),
    // The detail pane names the namespace, and leaves little room.
    ...(namespaced && !visit.opened && (namespaces.size > 1 || namespaces.has(null))
      ? [{ id: '@namespace', title: 'Namespace' }]
      : []),
    ...own.filter(({ cell }) => visit.wide || !frame.columns[cell]?.wide),
  ];
}

export function textOf(row: Row, column: Shown, now: () => number): string {
  if (column.cell === undefined) return column.id === '@context' ? live.name(row.context) : row.namespace;
  return cellText(row.cells[column.cell] ?? '', now);
}

/** A grid template. Columns fit the longest text seen so far, and never narrow, so that nothing jumps. */
export function template(columns: Shown[], rows: Row[], widths: Map<string, number>): string {
  const track = (column: Shown) => {
    const extra = column.id === '@context' ? 3 : 0;
    const longest = Math.max(
      column.title.length + 1,
      5,
      widths.get(column.id) ?? 0,
      ...rows.map((row) => textOf(row, column, Date.now).length + extra),
    );
    widths.set(column.id, longest);
    // A short word may be all wide letters; a long one averages out.
    const width = (characters: number) => `${Math.min(characters + 3, Math.ceil(characters * 0.88) + 4)}ch`;
    // Long texts give way first when there is too little room.
    const least = column.id === 'Name' ? 24 : 18;
    return `minmax(${width(Math.min(longest, least))}, ${width(Math.min(longest, extra ? 28 : WIDEST))})`;
  };
  return columns.map(track).join(' ');
}
