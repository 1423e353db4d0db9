/** The shortcuts that the user has changed. A shortcut is known by its default, such as `Shift+r`. */

import { formatChord } from 'tauri-plugin-kubetend-api/svelte';
import { preferences } from '../state/preferences.svelte.js';

/** The keys that move in lists, press buttons and open menus. */
export const RESERVED_CHORD =
  /^(Shift\+)?(Arrow\w+|Page\w+|Home|End|Tab|Enter|Space|Escape|F10|ContextMenu)$|^[jk]$|^Mod\+[vxz]$/;

/** The chord that the user has put in place of a default one, or else that default. */
export const currentChord = (defaultChord: string) =>
  preferences.keys.value.changed.find(({ from }) => from === defaultChord)?.to ?? defaultChord;

/** The current shortcut as it is shown, such as `Shift R`. */
export const shortcutLabel = (defaultChord: string) => formatChord(currentChord(defaultChord));

export function changeChord(from: string, to: string) {
  preferences.keys.update(({ changed }) => ({
    changed: [...changed.filter((other) => other.from !== from), ...(to === from ? [] : [{ from, to }])],
  }));
}

export const resetChords = () => preferences.keys.update(() => ({ changed: [] }));
