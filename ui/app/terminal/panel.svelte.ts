/** What the dock's terminals share. */

import { untrack } from 'svelte';
import { focus } from '../shell/focus.js';
import type { Dock, Panel } from '../state/dock.svelte.js';

/** Gives the terminal the focus whenever its panel comes into view. Call it while a component is created. */
export function focusWhenShown(dock: Dock, panel: () => Panel, terminal: () => HTMLElement | undefined) {
  $effect(() => {
    if (dock.isShowing(panel())) untrack(() => terminal()?.focus());
  });
}

/** Closes a panel whose program has ended. If it was in view, the table gets the focus. */
export function closeEnded(dock: Dock, panel: Panel) {
  const wasShown = dock.isShowing(panel);
  dock.close(panel);
  if (wasShown) focus('table');
}
