/** Actions on contexts and their connections. */

import * as api from 'tauri-plugin-kubetend-api';
import { live } from 'tauri-plugin-kubetend-api/svelte';
import { focus } from '../shell/focus.js';
import { shell } from '../state/shell.svelte.js';
import type { Action, ActionScope } from './action.js';

/** Picks a ticked context that can log in on a terminal, preferring one with a blocked watcher. */
function contextToLogInTo({ tab }: ActionScope): string | undefined {
  const candidates = tab.place.contexts.filter((id) => live.byId.get(id)?.terminalLogin);
  return candidates.find((id) => live.watchersOf(id).some(({ state }) => state === 'blocked')) ?? candidates[0];
}

export const CONTEXT_ACTIONS: Action[] = [
  { name: 'Go to the context list', keys: ['c'], run: () => focus('sidebar') },
  { name: 'Open a group…', keys: ['g'], run: () => shell.openPalette('group ') },
  {
    name: 'Save the ticked contexts as a group…',
    keys: ['Shift+g'],
    unavailable: ({ tab }) => !tab.place.contexts.length && 'No context is ticked',
    run: () => (shell.dialog = 'group'),
  },
  {
    name: 'Manage contexts',
    keys: ['m'],
    checked: () => !!shell.managerPage,
    run: () => shell.showManager(shell.managerPage ? undefined : 'contexts'),
  },
  {
    name: 'Log in on a terminal',
    keys: ['Mod+Shift+a'],
    permission: 'open_login',
    unavailable: (scope) => !contextToLogInTo(scope) && 'No ticked context has an interactive login plugin',
    run: (scope) => scope.workspace.dock.logIn(contextToLogInTo(scope) ?? ''),
  },
  {
    name: 'Follow current-context',
    keys: ['Mod+Shift+f'],
    checked: () => shell.followCurrent,
    run: () => shell.setFollowCurrent(!shell.followCurrent),
  },
  {
    name: 'Watchers',
    keys: ['w'],
    permission: 'list_watchers',
    checked: ({ workspace }) => workspace.dock.isShowing('watchers'),
    run: ({ workspace }) => workspace.dock.toggle('watchers'),
  },
  { name: 'Stop all connections', keys: ['Mod+Shift+x'], permission: 'stop_all', run: api.stopAll },
  { name: 'Restart all watchers', keys: ['Mod+Shift+r'], permission: 'restart_all', run: api.restartAll },
];
