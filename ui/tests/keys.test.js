import { expect, test } from 'vitest';
import { changedKeys, mistakeIn, readEntries, withLineBreaksOf } from '../app/keys/entries.js';

test('only the keys that were edited are sent, and a hidden value never is', () => {
  const { entries } = readEntries('data: {a: <hidden>, b: <hidden>, c: <hidden>}', true);
  expect(changedKeys(['a', 'b', 'c'], entries)).toEqual({});
  entries[0].value = { text: 'new' };
  expect(changedKeys(['a', 'b', 'c'], entries.slice(0, 2))).toEqual({ a: { text: 'new' }, c: null });
});

test('a renamed key keeps its value as the text that it was', () => {
  const { entries } = readEntries('data: {a: 007}', false);
  entries[0].key = 'b';
  expect(changedKeys(['a'], entries)).toEqual({ a: null, b: { text: '007' } });
  expect(mistakeIn([...entries, ...entries])).toBe('Two keys are named b.');
});

test('a value keeps its kind of line break', () => {
  expect(withLineBreaksOf({ text: 'a\r\n' }, 'a\nb\n')).toEqual({ text: 'a\r\nb\r\n' });
  expect(withLineBreaksOf({ text: 'a\n' }, 'a\nb\n')).toEqual({ text: 'a\nb\n' });
});
