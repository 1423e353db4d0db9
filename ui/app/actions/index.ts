/** The one table of actions. It feeds the keys, both menus, the palette and the help. */

import { shown } from 'tauri-plugin-kubetend-api/parts/shared/chord.js';
import { access } from '../state/access.svelte.js';
import { notices } from '../state/notices.svelte.js';
import type { MenuItem, Sections } from '../state/shell.svelte.js';
import type { Workspace } from '../state/workspace.svelte.js';
import { fits, scopeOf, whyNot, type Action, type Scope } from './action.js';
import { ARRANGING, GOING } from './browsing.js';
import { CHANGES, CHANGING } from './changes.js';
import { CONTEXTS } from './contexts.js';
import { ASKING } from './insights.js';
import { COPYING, OPENING, SELECTING } from './rows.js';
import { CONNECTING, STREAMS } from './streams.js';
import { TABS, WINDOW } from './window.js';

export const GROUPS: Record<string, Action[]> = {
  Row: [...OPENING, ...SELECTING],
  Connect: [...CONNECTING, ...STREAMS],
  Change: [...CHANGING, ...CHANGES],
  Copy: COPYING,
  Table: ARRANGING,
  Go: [...GOING, ...ASKING],
  Contexts: CONTEXTS,
  Tabs: TABS,
  Window: WINDOW,
};

export const ACTIONS = Object.values(GROUPS).flat();

/** Runs at once, as the clipboard takes text only during the key press or the click. */
export async function perform(action: Action, scope: Scope): Promise<void> {
  try {
    await action.run(scope);
  } catch (error) {
    notices.fail(error);
  }
}

export const itemOf = (action: Action, scope: Scope): MenuItem => ({
  label: action.name,
  hint: shown(action.keys[0]),
  checked: action.checked?.(scope),
  // What the role forbids is learnt while the menu is open.
  get unavailable() {
    return whyNot(action, scope);
  },
  run: () => perform(action, scope),
});

export function menuOf(which: 'app' | 'rows' | 'changes' | 'tabs', workspace: Workspace): Sections {
  const scope = scopeOf(workspace);
  const items = (actions: Action[]) => actions.map((action) => itemOf(action, scope));
  if (which === 'app') return [Object.entries(GROUPS).map(([label, group]) => ({ label, submenu: [items(group)] }))];
  const groups = { tabs: [TABS], changes: [CHANGING], rows: [OPENING, CONNECTING, CHANGING, COPYING, SELECTING] }[
    which
  ];
  return groups.map((group) => items(group.filter((action) => fits(action, scope))));
}

/** Finds out what the user's role forbids for the rows that a menu or the palette is about. */
export function askAccess(workspace: Workspace) {
  const { tab, rows } = scopeOf(workspace);
  queueMicrotask(() => access.ask(tab.place.resource, rows));
}
