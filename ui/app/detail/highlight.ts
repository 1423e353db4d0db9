import { CST, Lexer } from 'yaml';
import type { Span } from 'tauri-plugin-kubetend-api/svelte';

/** Splits YAML into lines of spans. The spans are rendered as text, so nothing in an object can become markup. */
export function highlight(yaml: string): Span[][] {
  const tokens = [...new Lexer().lex(yaml)];
  const lines: Span[][] = [[]];
  tokens.forEach((token, index) => {
    // The lexer emits a marker before each plain scalar, and one before a document. Markers are not part of the text.
    const isPlainScalar = tokens[index - 1] === CST.SCALAR;
    const type = isPlainScalar ? 'scalar' : CST.tokenType(token);
    const isMarker = !isPlainScalar && (type === 'scalar' || type === 'doc-mode');
    if (isMarker) return;

    const valueKind = isPlainScalar && /^(-?[\d.]+|true|false|null)$/.test(token) ? 'literal' : 'string';
    const scalarKind = tokens[index + 1] === ':' ? 'key' : valueKind;
    const kind = type?.endsWith('scalar') ? scalarKind : undefined;
    token.split('\n').forEach((text, lineIndex) => {
      if (lineIndex > 0) lines.push([]);
      if (text) lines.at(-1)?.push({ text, kind });
    });
  });
  return lines.at(-1)?.length ? lines : lines.slice(0, -1);
}
