import { CST, Lexer } from 'yaml';
import type { Span } from 'tauri-plugin-kubetend-api/parts/shared/spans.js';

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
