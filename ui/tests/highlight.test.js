import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { highlight } from '../app/detail/highlight.js';
import { mark, shortened } from '../plugin/src/shared/spans.js';

test('highlighting loses no text, and a block of text holds no keys', () => {
  const yaml = stringify({ a: 1, b: 'no: key\nhere: either\n', 'c d': ['007', {}, ''] });
  const lines = highlight(yaml);
  expect(lines.map((line) => line.map(({ text }) => text).join('') + '\n').join('')).toBe(yaml);
  const ofKind = (wanted) =>
    lines
      .flat()
      .filter(({ kind }) => kind === wanted)
      .map(({ text }) => text);
  expect([ofKind('key'), ofKind('literal')]).toEqual([['a', 'b', 'c d'], ['1']]);
});

test('a match may span several kinds of text', () => {
  const marked = mark(highlight('name: web.web\n')[0], ['ME: WEB.']);
  expect(marked.map(({ text, found }) => (found ? `[${text}]` : text)).join('')).toBe('na[me][:][ ][web.]web');
});

test('a hit far into a long line is drawn near its start', () => {
  const drawn = shortened(mark([{ text: `${'a'.repeat(500_000)}needle${'b'.repeat(500_000)}` }], ['needle']), false);
  expect(drawn.map(({ text }) => text.length)).toEqual([63, 6, 20_001]);
});
