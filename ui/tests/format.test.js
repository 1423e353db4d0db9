import { expect, test } from 'vitest';
import { age, bytes, count } from '../plugin/src/shared/format.js';

test('ages read as kubectl prints them', () => {
  const [m, h, d] = [60, 3600, 86_400];
  const seconds = [
    -5,
    119,
    120,
    9 * m + 59,
    10 * m + 5,
    179 * m,
    3 * h + m,
    8 * h + m,
    2 * d + h,
    8 * d + h,
    731 * d,
    3000 * d,
  ];
  expect(seconds.map((length) => age(length * 1000)).join(' ')).toBe(
    '0s 119s 2m 9m59s 10m 179m 3h1m 8h 2d1h 8d 2y1d 8y',
  );
});

test('figures are grouped and have units', () => {
  expect([count(1, 'row'), count(1234567, 'row'), bytes(900), bytes(3 << 20)]).toEqual([
    '1 row',
    '1,234,567 rows',
    '900 B',
    '3.0 MiB',
  ]);
});
