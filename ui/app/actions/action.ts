/** What an action is, and what it works on. */

import type { RowId } from 'tauri-plugin-kubetend-api';
import { count } from 'tauri-plugin-kubetend-api/parts/shared/format.js';
import { live } from 'tauri-plugin-kubetend-api/parts/shared/live.svelte.js';
import { shell } from '../state/shell.svelte.js';
import type { Tab } from '../state/tab.svelte.js';
import type { Workspace } from '../state/workspace.svelte.js';

export interface Scope {
  workspace: Workspace;
  tab: Tab;
  /** The pane's object while the focus is there, else the selected rows, else the row of the cursor. */
  rows: RowId[];
}

export interface Kinds {
  name: string;
  has: (resource: string) => boolean;
}

export const among = (name: string, resources: string[]): Kinds => ({ name, has: (it) => resources.includes(it) });

export interface Action {
  name: string;
  /** As `chordOf` writes them. The first is the one that is shown. Actions for other kinds may share one. */
  keys: [string, ...string[]];
  /** Which objects it works on. Without this it needs none. */
  objects?: { kinds?: Kinds; most?: number };
  /** The plugin's command that the window must be permitted. */
  needs?: string;
  /** Whether its key counts only in the table itself. Elsewhere that key has its usual meaning. */
  inTable?: boolean;
  /** Why it cannot be done now. */
  unavailable?: (scope: Scope) => string | false | undefined;
  checked?: (scope: Scope) => boolean;
  run: (scope: Scope) => unknown;
}

export function scopeOf(workspace: Workspace): Scope {
  const { tab } = workspace;
  const { opened, marked } = tab.visit;
  const row = tab.table?.row;
  const rows = shell.region === 'pane' && opened ? [opened] : marked.size ? [...marked.values()] : row ? [row] : [];
  return { workspace, tab, rows: tab.visit.insight ? [] : rows };
}

/** Whether it is of any use with this kind. One that is not is left out of the row's menu and the palette. */
export const fits = ({ objects }: Action, { tab }: Scope) => objects?.kinds?.has(tab.place.resource) ?? true;

export function whyNot(action: Action, scope: Scope): string | undefined {
  const { objects, needs } = action;
  if (needs && !live.may(needs)) return 'This window is not permitted to';
  if (objects) {
    if (!fits(action, scope)) return `It is for ${objects.kinds?.name}`;
    if (shell.manager || shell.maximised === 'dock' || !scope.rows.length) return 'There is no row';
    if (scope.rows.length > (objects.most ?? Infinity)) return `It takes ${count(objects.most ?? 0, 'row')} at most`;
  }
  return action.unavailable?.(scope) || undefined;
}

export const withoutTable = ({ tab }: Scope) => (!tab.table || !!shell.manager) && 'No table is on screen';
export const withoutView = ({ tab }: Scope) =>
  (!tab.place.contexts.length || !!shell.manager) && 'No view is on screen';
