import { expect, test } from 'vitest';
import { FloodControl } from '../plugin/src/terminal/flood.js';

const lines = (letter) => new TextEncoder().encode(`${letter}\n`.repeat(30_000));

function drawnBy(steps) {
  const drawn = [];
  const flood = new FloodControl(async (data) => void drawn.push(new TextDecoder().decode(data).trim()[0]));
  for (const step of steps) {
    if (step === '^C') flood.interrupt();
    else flood.write(step === '$' ? new TextEncoder().encode('$ ') : lines(step));
  }
  return drawn.join('');
}

test('Ctrl-C in a flood discards the backlog, all but its end', () => {
  expect(drawnBy(['a', '^C', 'b', 'c', 'd', '$'])).toBe('ad$');
});

test('without a flood, or without Ctrl-C, nothing is discarded', () => {
  expect(drawnBy(['$', '^C', 'a', 'b', '$'])).toBe('$ab$');
  expect(drawnBy(['a', 'b', 'c', '$'])).toBe('abc$');
});
