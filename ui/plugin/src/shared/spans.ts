/** Styled spans of text: highlights search matches in them, and truncates long ones. */

export interface Span {
  text: string;
  /** CSS classes, separated by spaces. */
  kind?: string;
  colour?: string;
  background?: string;
  found?: boolean;
}

/** A longer span would take the webview seconds to lay out. */
const MAX_SPAN_LENGTH = 20_000;
/** How many characters remain of a long span that is truncated before a match. */
const KEPT_LENGTH = 60;
const MAX_MATCHES = 200;

/** Splits a line's spans at the case-insensitive matches of the words, and sets `found` on the matching parts. */
export function mark(spans: Span[], words: string[]): Span[] {
  if (!words.length) return spans;
  const line = spans.map(({ text }) => text).join('');
  const pattern = new RegExp(words.map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')).join('|'), 'gi');
  // The offsets at which matches start and end, alternately.
  const boundaries: number[] = [];
  for (const match of line.matchAll(pattern)) {
    boundaries.push(match.index, match.index + match[0].length);
    if (boundaries.length >= 2 * MAX_MATCHES) break;
  }
  let end = 0;
  return spans.flatMap((span) => {
    const start = end;
    end += span.text.length;
    const cuts = [start, ...new Set(boundaries.filter((boundary) => boundary > start && boundary < end))];
    return cuts.map((offset, index) => ({
      ...span,
      text: line.slice(offset, cuts[index + 1] ?? end),
      found: boundaries.findLastIndex((boundary) => boundary <= offset) % 2 === 0,
    }));
  });
}

/**
 * Truncates very long spans. If the line does not wrap, shorter spans before the last match also lose their middle, so
 * that the matches stay visible.
 */
export function shortened(spans: Span[], wraps: boolean): Span[] {
  const lastMatch = spans.findLastIndex(({ found }) => found);
  return spans.map((span, index) => {
    const { text, found } = span;
    if (index < lastMatch && !found && text.length > (wraps ? MAX_SPAN_LENGTH : 4 * KEPT_LENGTH))
      return { ...span, text: `${text.slice(0, KEPT_LENGTH / 2)} … ${text.slice(-KEPT_LENGTH / 2)}` };
    return text.length > MAX_SPAN_LENGTH ? { ...span, text: `${text.slice(0, MAX_SPAN_LENGTH)}…` } : span;
  });
}
