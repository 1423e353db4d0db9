import { expect, test } from 'vitest';
import { fitColumns } from '../plugin/src/table/fit.js';

const columns = [
  { id: 'context', natural: 160 },
  { id: 'name', natural: 400, isName: true },
  { id: 'age', natural: 60 },
  { id: 'message', natural: 900 },
];
const widths = (columns, room) => fitColumns(columns, room).map(({ id, width }) => `${id} ${width}`);

test('spare width goes to a truncated column', () => {
  expect(widths(columns, 1200)).toEqual(['context 160', 'name 400', 'age 60', 'message 580']);
  expect(widths(columns, 5000)).toEqual(['context 160', 'name 400', 'age 60', 'message 900']);
});

test('long columns shrink, unless the user chose their width', () => {
  expect(widths(columns, 840)).toEqual(['context 160', 'name 305', 'age 60', 'message 315']);
  expect(widths(columns.with(3, { ...columns[3], width: 400 }), 840)[3]).toBe('message 400');
});

test('a name that would be out of sight comes first, and leaves room for the rest', () => {
  expect(widths(columns, 300)).toEqual(['name 186', 'context 160', 'age 60', 'message 170']);
});

test('in a narrow table the name and the context are both in sight', () => {
  const merged = [{ id: '@context', natural: 240 }, { id: '@namespace', natural: 100 }, ...columns.slice(1)];
  expect(widths(merged, 300).slice(0, 3)).toEqual(['name 144', '@context 162', '@namespace 100']);
});
