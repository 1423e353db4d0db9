import { CST, Lexer } from 'yaml';

/** A run of text, and what kind of YAML it is. */
export interface Span {
  text: string;
  kind?: 'key' | 'string' | 'literal';
}

/** Cuts YAML into lines of spans. They are drawn as text, so nothing in an object can become markup. */
export function highlight(yaml: string): Span[][] {
  const tokens = [...new Lexer().lex(yaml)];
  const lines: Span[][] = [[]];
  tokens.forEach((token, index) => {
    const plain = tokens[index - 1] === CST.SCALAR;
    const type = plain ? 'scalar' : CST.tokenType(token);
    if (!plain && (type === 'scalar' || type === 'doc-mode')) return;
    const valueKind = plain && /^(-?[\d.]+|true|false|null)$/.test(token) ? 'literal' : 'string';
    const kind = !type?.endsWith('scalar') ? undefined : tokens[index + 1] === ':' ? 'key' : valueKind;
    token.split('\n').forEach((text, part) => {
      if (part) lines.push([]);
      if (text) lines.at(-1)?.push({ text, kind });
    });
  });
  return lines.at(-1)?.length ? lines : lines.slice(0, -1);
}

/** Cuts a line's spans where `search` occurs, in any case, and marks those parts. */
export function mark(spans: Span[], search: string): (Span & { found?: boolean })[] {
  if (!search) return spans;
  const line = spans.map(({ text }) => text).join('');
  const edges = [...line.matchAll(new RegExp(search.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'), 'gi'))].flatMap((match) => [
    match.index,
    match.index + match[0].length,
  ]);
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
