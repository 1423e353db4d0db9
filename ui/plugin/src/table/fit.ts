/** How wide a table's columns are, and which of them are in sight. All lengths are in pixels. */

import { NARROWEST } from '../shared/layout.js';

const WIDEST = 460;
/** What a long text keeps when there is too little room. */
const LEAST = { name: 210, context: 200, other: 170 };
/** The name lies over the columns that scroll, so it must leave them some room, and the context all that it needs. */
const SHARE = { name: 0.62, nameBesideContext: 0.48, context: 0.54 };
const CONTEXT = '@context';

interface Sized {
  id?: string;
  isName?: boolean;
  /** Chosen by the user. */
  width?: number;
  /** What its longest text takes. */
  natural: number;
}

const sum = (lengths: number[]) => lengths.reduce((a, b) => a + b, 0);

/**
 * Gives each column its width. Long texts give way first, and room that is left goes to those that
 * are cut. If the name would be out of sight where it stands, it comes first.
 */
export function fit<Column extends Sized>(columns: Column[], room: number): (Column & { width: number })[] {
  const most = columns.map(({ width, natural }) => width ?? natural);
  const usual = columns.map(({ width, natural }) => width ?? Math.min(natural, WIDEST));
  const least = columns.map(
    ({ id, width, natural, isName }) =>
      width ?? Math.min(natural, isName ? LEAST.name : id === CONTEXT ? LEAST.context : LEAST.other),
  );
  const [low, high] = sum(usual) > room ? [least, usual] : [usual, most];
  const share = Math.max(0, Math.min(1, (room - sum(low)) / (sum(high) - sum(low) || 1)));
  const nameShare = columns.some(({ id }) => id === CONTEXT) ? SHARE.nameBesideContext : SHARE.name;
  const sized = columns.map((column, at) => {
    const [from = 0, to = 0] = [low[at], high[at]];
    const part = column.isName ? nameShare : column.id === CONTEXT ? SHARE.context : Infinity;
    const limit = sum(low) > room && part < 1 ? room * part : Infinity;
    return { ...column, width: Math.max(NARROWEST, Math.floor(Math.min(limit, from + (to - from) * share))) };
  });
  const name = sized.findIndex(({ isName }) => isName);
  if (sum(sized.slice(0, name + 1).map(({ width }) => width)) > room) sized.unshift(...sized.splice(name, 1));
  return sized;
}

/** The columns that reach past the right edge. */
export function beyond<Column extends { width: number }>(columns: Column[], edge: number): Column[] {
  let right = 0;
  return columns.filter(({ width }) => (right += width) > edge + 1);
}
