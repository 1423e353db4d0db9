/** Keys as text: `Mod+Shift+t`. `Mod` is Ctrl or ⌘. */

export const IS_MAC = navigator.userAgent.includes('Mac');

type Press = Pick<KeyboardEvent, 'key' | 'code' | 'ctrlKey' | 'metaKey' | 'altKey' | 'shiftKey'>;

export function chordOf({ key, code, ctrlKey, metaKey, altKey, shiftKey }: Press): string {
  // GTK has another name for Shift-Tab, and a Cyrillic or Greek layout has other letters on the same keys.
  const isForeign = /^\p{L}$/u.test(key) && key > '~' && code.startsWith('Key');
  const name = code === 'Tab' ? 'Tab' : key === ' ' ? 'Space' : isForeign ? code.slice(3) : key;
  // A sign takes Shift on one layout and not on another.
  const isSign = /^[^a-z]$/i.test(name);
  return [
    (ctrlKey || metaKey) && 'Mod',
    altKey && 'Alt',
    shiftKey && !isSign && 'Shift',
    name.length > 1 ? name : name.toLowerCase(),
  ]
    .filter(Boolean)
    .join('+');
}

const NAMES: Record<string, string> = {
  Escape: 'Esc',
  ArrowLeft: '←',
  ArrowRight: '→',
  PageUp: 'PgUp',
  PageDown: 'PgDn',
};

export function shown(chord: string): string {
  // ⌘-Tab belongs to the system.
  const modifier = IS_MAC && !chord.endsWith('Tab') ? '⌘' : 'Ctrl';
  const parts = chord.split(/\b\+/);
  return parts
    .map((part) =>
      part === 'Mod' ? modifier : (NAMES[part] ?? (part.length > 1 || parts.length < 2 ? part : part.toUpperCase())),
    )
    .join(' ');
}
