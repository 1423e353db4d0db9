/** Keyboard shortcuts as strings, such as `Mod+Shift+t`. `Mod` is Ctrl or ⌘. */

export const IS_MAC = typeof navigator !== 'undefined' && navigator.userAgent.includes('Mac');

type KeyPress = Pick<KeyboardEvent, 'key' | 'code' | 'ctrlKey' | 'metaKey' | 'altKey' | 'shiftKey'>;

function keyName(key: string, code: string): string {
  // GTK reports another `key` for Shift-Tab.
  if (code === 'Tab') return 'Tab';
  if (key === ' ') return 'Space';
  // A Cyrillic or Greek layout has other letters on the same keys, so the physical key's Latin letter is used.
  const isNonLatinLetter = /^\p{L}$/u.test(key) && key > '~' && code.startsWith('Key');
  return isNonLatinLetter ? code.slice(3) : key;
}

export function chordOf({ key, code, ctrlKey, metaKey, altKey, shiftKey }: KeyPress): string {
  const name = keyName(key, code);
  // Shift is ignored for a symbol, which needs it on one layout and not on another.
  const isSymbol = /^[^a-z]$/i.test(name);
  return [
    (ctrlKey || metaKey) && 'Mod',
    altKey && 'Alt',
    shiftKey && !isSymbol && 'Shift',
    name.length > 1 ? name : name.toLowerCase(),
  ]
    .filter(Boolean)
    .join('+');
}

const KEY_LABELS: Record<string, string> = {
  Escape: 'Esc',
  ArrowLeft: '←',
  ArrowRight: '→',
  PageUp: 'PgUp',
  PageDown: 'PgDn',
};

/** Formats a shortcut for display, such as `Ctrl Shift T`. */
export function formatChord(chord: string): string {
  // ⌘-Tab belongs to the system.
  const modifier = IS_MAC && !chord.endsWith('Tab') ? '⌘' : 'Ctrl';
  const parts = chord.split(/\b\+/);
  const label = (part: string) => {
    if (part === 'Mod') return modifier;
    const isModifiedCharacter = part.length <= 1 && parts.length > 1;
    return KEY_LABELS[part] ?? (isModifiedCharacter ? part.toUpperCase() : part);
  };
  return parts.map(label).join(' ');
}
