/** Computes the widths of a table's columns, and which of them are visible. All lengths are in pixels. */

import { MIN_COLUMN_WIDTH } from '../shared/layout.js';

/** A column grows beyond this width only if the table has space to spare. */
const MAX_USUAL_WIDTH = 460;
/** The widths to which long columns shrink when the table is too narrow. */
const SHRUNK_WIDTH = { name: 210, context: 200, other: 170 };
/**
 * The largest share of an overflowing table that the name or the context may take. The sticky name column covers the
 * columns that scroll, so it must leave them some space, and must leave the context all that it needs.
 */
const MAX_SHARE = { name: 0.62, nameBesideContext: 0.48, context: 0.54 };
const CONTEXT_ID = '@context';

interface MeasuredColumn {
  id?: string;
  isName?: boolean;
  /** The width that the user has chosen. */
  width?: number;
  /** The width of the column's longest text. */
  natural: number;
  /** How much of `natural` is a badge, which cannot shrink. */
  badgeWidth?: number;
}

const sum = (lengths: number[]) => lengths.reduce((a, b) => a + b, 0);

function shrunkWidth({ id, isName, badgeWidth = 0 }: MeasuredColumn): number {
  if (isName) return SHRUNK_WIDTH.name + badgeWidth;
  return id === CONTEXT_ID ? SHRUNK_WIDTH.context : SHRUNK_WIDTH.other;
}

/**
 * Gives each column its width. Long columns shrink first, and spare space goes to those that are truncated. If the name
 * column would not be visible in its position, it moves to the front.
 */
export function fitColumns<Column extends MeasuredColumn>(
  columns: Column[],
  available: number,
): (Column & { width: number })[] {
  const fullWidths = columns.map(({ width, natural }) => width ?? natural);
  const usualWidths = columns.map(({ width, natural }) => width ?? Math.min(natural, MAX_USUAL_WIDTH));
  const shrunkWidths = columns.map((column) => column.width ?? Math.min(column.natural, shrunkWidth(column)));
  // Each width lies the same fraction of the way from its lower to its upper bound.
  const mustShrink = sum(usualWidths) > available;
  const low = mustShrink ? shrunkWidths : usualWidths;
  const high = mustShrink ? usualWidths : fullWidths;
  const fraction = Math.max(0, Math.min(1, (available - sum(low)) / (sum(high) - sum(low) || 1)));
  const overflows = sum(low) > available;
  const nameShare = columns.some(({ id }) => id === CONTEXT_ID) ? MAX_SHARE.nameBesideContext : MAX_SHARE.name;
  const limitOf = ({ id, isName }: Column) => {
    if (!overflows) return Infinity;
    if (isName) return available * nameShare;
    return id === CONTEXT_ID ? available * MAX_SHARE.context : Infinity;
  };
  const sized = columns.map((column, index) => {
    const from = low[index] ?? 0;
    const to = high[index] ?? 0;
    const width = Math.min(limitOf(column), from + (to - from) * fraction);
    return { ...column, width: Math.max(MIN_COLUMN_WIDTH, Math.floor(width)) };
  });
  const nameIndex = sized.findIndex(({ isName }) => isName);
  const nameRightEdge = sum(sized.slice(0, nameIndex + 1).map(({ width }) => width));
  if (nameRightEdge > available) sized.unshift(...sized.splice(nameIndex, 1));
  return sized;
}

/** The columns that reach past the right edge. */
export function columnsPast<Column extends { width: number }>(columns: Column[], edge: number): Column[] {
  let right = 0;
  return columns.filter(({ width }) => {
    right += width;
    return right > edge + 1;
  });
}
