/** Runs of text, the hits of a search among them, and what of a long line is drawn. */

export interface Span {
  text: string;
  /** Classes. */
  kind?: string;
  colour?: string;
  background?: string;
  found?: boolean;
}

/** A longer run would take the webview seconds to lay out. */
const LONGEST = 20_000;
/** How much of a long run between two hits stays. */
const NEAR = 60;
const MOST_HITS = 200;

/** Cuts a line's spans where any of the words occurs, in any case, and marks those parts. */
export function mark(spans: Span[], words: string[]): Span[] {
  if (!words.length) return spans;
  const line = spans.map(({ text }) => text).join('');
  const pattern = new RegExp(words.map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')).join('|'), 'gi');
  const edges: number[] = [];
  for (const match of line.matchAll(pattern)) {
    if (edges.push(match.index, match.index + match[0].length) >= 2 * MOST_HITS) break;
  }
  let end = 0;
  return spans.flatMap((span) => {
    const start = end;
    end += span.text.length;
    const cuts = [start, ...new Set(edges.filter((edge) => edge > start && edge < end))];
    return cuts.map((at, index) => ({
      ...span,
      text: line.slice(at, cuts[index + 1] ?? end),
      found: edges.findLastIndex((edge) => edge <= at) % 2 === 0,
    }));
  });
}

/** Unless it wraps, a long line gives way before its last hit, so that the hits are in sight. */
export function shortened(spans: Span[], wraps: boolean): Span[] {
  const lastHit = spans.findLastIndex(({ found }) => found);
  return spans.map((span, index) => {
    const { text, found } = span;
    if (index < lastHit && !found && text.length > (wraps ? LONGEST : 4 * NEAR))
      return { ...span, text: `${text.slice(0, NEAR / 2)} … ${text.slice(-NEAR / 2)}` };
    return text.length > LONGEST ? { ...span, text: `${text.slice(0, LONGEST)}…` } : span;
  });
}
