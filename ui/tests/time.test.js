import { expect, test } from 'vitest';
import { setTimeZone, timestamp } from '../plugin/src/shared/time.svelte.js';

test('a time has the offset that its zone had then', () => {
  const inZone = (zone, time) => (setTimeZone(zone), timestamp(Date.parse(time)));
  expect(inZone('UTC', '2026-01-01T00:30:00Z')).toBe('2026-01-01 00:30:00 UTC');
  expect(inZone('America/St_Johns', '2026-01-01T00:30:00Z')).toBe('2025-12-31 21:00:00 UTC-03:30');
  expect(inZone('Europe/Berlin', '2026-07-01T00:30:00Z')).toBe('2026-07-01 02:30:00 UTC+02:00');
  expect(inZone('No/Such', '2026-07-01T00:30:00Z')).toBe(inZone('', '2026-07-01T00:30:00Z'));
});
