import { expect, test, vi } from 'vitest';

vi.stubGlobal('navigator', { userAgent: 'Linux' });
const { chordOf, formatChord } = await import('../plugin/src/shared/chord.js');

test.each([
  [{ key: 'L', code: 'KeyL' }, 'l', 'l'],
  [{ key: 'T', code: 'KeyT', ctrlKey: true, shiftKey: true }, 'Mod+Shift+t', 'Ctrl Shift T'],
  [{ key: 'ц', code: 'KeyW', metaKey: true }, 'Mod+w', 'Ctrl W'],
  [{ key: '/', code: 'Digit7', shiftKey: true }, '/', '/'],
  [{ key: '+', code: 'Equal', ctrlKey: true, shiftKey: true }, 'Mod++', 'Ctrl +'],
  [{ key: 'Unidentified', code: 'Tab', ctrlKey: true, shiftKey: true }, 'Mod+Shift+Tab', 'Ctrl Shift Tab'],
])('%o is %s', (press, chord, text) => {
  expect([chordOf(press), formatChord(chord)]).toEqual([chord, text]);
});
