/** The table of all actions. The keyboard shortcuts, both menus, the palette and the help are built from it. */

import { access } from '../state/access.svelte.js';
import { notices } from '../state/notices.svelte.js';
import type { MenuItem, MenuSections } from '../state/shell.svelte.js';
import { userActionFiles } from '../state/user-actions.svelte.js';
import type { Workspace } from '../state/workspace.svelte.js';
import { appliesToKind, scopeOf, unavailableReason, type Action, type ActionScope } from './action.js';
import { TABLE_ACTIONS, NAVIGATION_ACTIONS } from './browsing.js';
import { GENERAL_CHANGE_ACTIONS, ROW_CHANGE_ACTIONS } from './changes.js';
import { CONTEXT_ACTIONS } from './contexts.js';
import { INSIGHT_ACTIONS } from './insights.js';
import { shortcutLabel } from './keys.js';
import { COPY_ACTIONS, OPEN_ACTIONS, SELECTION_ACTIONS } from './rows.js';
import { ROW_STREAM_ACTIONS, GENERAL_STREAM_ACTIONS } from './streams.js';
import { fromUserAction } from './user.js';
import { TAB_ACTIONS, WINDOW_ACTIONS } from './window.js';

const BUILT_IN_GROUPS: Record<string, Action[]> = {
  Row: [...OPEN_ACTIONS, ...SELECTION_ACTIONS],
  Connect: [...ROW_STREAM_ACTIONS, ...GENERAL_STREAM_ACTIONS],
  Change: [...ROW_CHANGE_ACTIONS, ...GENERAL_CHANGE_ACTIONS],
  Copy: COPY_ACTIONS,
  Table: TABLE_ACTIONS,
  Go: [...NAVIGATION_ACTIONS, ...INSIGHT_ACTIONS],
  Contexts: CONTEXT_ACTIONS,
  Tabs: TAB_ACTIONS,
  Window: WINDOW_ACTIONS,
};

export const BUILT_IN_ACTIONS = Object.values(BUILT_IN_GROUPS).flat();

const userActions = () => userActionFiles.list.actions.map((action) => fromUserAction(action, BUILT_IN_ACTIONS));

export const allActions = () => [...BUILT_IN_ACTIONS, ...userActions()];

export function actionGroups(): Record<string, Action[]> {
  const own = userActions();
  return own.length ? { ...BUILT_IN_GROUPS, 'Your actions': own } : BUILT_IN_GROUPS;
}

/** Starts the action synchronously, because the clipboard accepts text only during the key press or the click. */
export async function runAction(action: Action, scope: ActionScope): Promise<void> {
  try {
    await action.run(scope);
  } catch (error) {
    notices.showError(error);
  }
}

export const menuItemOf = (action: Action, scope: ActionScope): MenuItem => ({
  label: action.name,
  hint: shortcutLabel(action.keys[0]),
  checked: action.checked?.(scope),
  // This is a getter because the result of the access check arrives while the menu is open.
  get unavailable() {
    return unavailableReason(action, scope);
  },
  run: () => runAction(action, scope),
});

export function buildMenu(menu: 'app' | 'rows' | 'changes' | 'tabs', workspace: Workspace): MenuSections {
  const scope = scopeOf(workspace);
  const items = (actions: Action[]) => actions.map((action) => menuItemOf(action, scope));
  if (menu === 'app')
    return [Object.entries(actionGroups()).map(([label, group]) => ({ label, submenu: [items(group)] }))];
  const groupsByMenu = {
    tabs: [TAB_ACTIONS],
    changes: [ROW_CHANGE_ACTIONS],
    rows: [OPEN_ACTIONS, ROW_STREAM_ACTIONS, ROW_CHANGE_ACTIONS, userActions(), COPY_ACTIONS, SELECTION_ACTIONS],
  };
  const groups = groupsByMenu[menu];
  return groups.map((group) => items(group.filter((action) => appliesToKind(action, scope))));
}

/** For a menu or the palette: reads the user's actions again, and checks what their role forbids for the target rows. */
export function refreshActions(workspace: Workspace) {
  const { tab, rows } = scopeOf(workspace);
  queueMicrotask(() => {
    access.check(tab.place.resource, rows);
    void userActionFiles.refresh();
  });
}
