/** Defines an action, the scope that it runs in, and the rules for when it is available. */

import type { RowId } from 'tauri-plugin-kubetend-api';
import { count, live } from 'tauri-plugin-kubetend-api/svelte';
import { shell } from '../state/shell.svelte.js';
import type { Tab } from '../state/tab.svelte.js';
import type { Workspace } from '../state/workspace.svelte.js';

export interface ActionScope {
  workspace: Workspace;
  tab: Tab;
  /**
   * The target rows: the pane's object while the pane has the focus, else the selected rows, else the row at the
   * cursor.
   */
  rows: RowId[];
}

/** The kinds that an action supports, with a description for messages. */
export interface KindFilter {
  name: string;
  has: (resource: string) => boolean;
}

export const kindFilter = (name: string, resources: string[]): KindFilter => ({
  name,
  has: (resource) => resources.includes(resource),
});

export interface Action {
  name: string;
  /** More names by which the palette finds it. */
  aliases?: string[];
  /** Shortcuts in the format of `chordOf`. Menus show the first. Actions for different kinds may share a shortcut. */
  keys: [string, ...string[]];
  /** The kinds of row that the action accepts, and how many at most. An action without this needs no row. */
  objects?: { kinds?: KindFilter; max?: number };
  /** If set, the pane has a button with this label for the kinds that the action accepts. */
  button?: string;
  /** The plugin command that the window needs permission to call. */
  permission?: string;
  /** Whether the shortcut works only while the table has the focus. Elsewhere the key keeps its usual meaning. */
  onlyInTable?: boolean;
  /** Returns the reason why the action is disabled, or a falsy value if it is enabled. */
  unavailable?: (scope: ActionScope) => string | false | undefined;
  checked?: (scope: ActionScope) => boolean;
  run: (scope: ActionScope) => unknown;
}

function targetRows(tab: Tab): RowId[] {
  const { opened, marked } = tab.visit;
  const cursorRow = tab.table?.row;
  if (shell.focusedRegion === 'pane' && opened) return [opened];
  if (marked.size) return [...marked.values()];
  return cursorRow ? [cursorRow] : [];
}

export function scopeOf(workspace: Workspace): ActionScope {
  const { tab } = workspace;
  const rows = targetRows(tab);
  return { workspace, tab, rows: tab.visit.insight ? [] : rows };
}

/** Whether the action applies to the tab's kind. The row menu and the palette leave out actions that do not. */
export const appliesToKind = ({ objects }: Action, { tab }: ActionScope) =>
  objects?.kinds?.has(tab.place.resource) ?? true;

export function unavailableReason(action: Action, scope: ActionScope): string | undefined {
  const { objects, permission } = action;
  if (permission && !live.isPermitted(permission)) return 'This window lacks the permission';
  if (objects) {
    if (!appliesToKind(action, scope)) return `Only for ${objects.kinds?.name}`;
    if (shell.managerPage || shell.maximised === 'dock' || !scope.rows.length) return 'No row is selected';
    if (scope.rows.length > (objects.max ?? Infinity)) return `Select at most ${count(objects.max ?? 0, 'row')}`;
  }
  return action.unavailable?.(scope) || undefined;
}

/** Like the other `requires…` functions, this returns the reason for `Action.unavailable`, or false. */
export const requiresTable = ({ tab }: ActionScope) => (!tab.table || !!shell.managerPage) && 'No table is on screen';
export const requiresView = ({ tab }: ActionScope) =>
  (!tab.place.contexts.length || !!shell.managerPage) && 'No view is on screen';
