/** Actions on contexts and their connections. */

import * as api from 'tauri-plugin-kubetend-api';
import { live } from 'tauri-plugin-kubetend-api/parts/shared/live.svelte.js';
import { focus } from '../shell/focus.js';
import { shell } from '../state/shell.svelte.js';
import type { Action, Scope } from './action.js';

/** Of the ticked contexts that can, the first that waits for it. */
function toLogInTo({ tab }: Scope): string | undefined {
  const able = tab.place.contexts.filter((id) => live.byId.get(id)?.terminalLogin);
  return able.find((id) => live.watchersOf(id).some(({ state }) => state === 'blocked')) ?? able[0];
}

export const CONTEXTS: Action[] = [
  { name: 'Move to the contexts', keys: ['c'], run: () => focus('sidebar') },
  { name: 'Open a group…', keys: ['g'], run: () => shell.openPalette('group ') },
  {
    name: 'Save the ticked as a group…',
    keys: ['Shift+g'],
    unavailable: ({ tab }) => !tab.place.contexts.length && 'No context is ticked',
    run: () => (shell.dialog = 'group'),
  },
  {
    name: 'Manage contexts',
    keys: ['m'],
    checked: () => !!shell.manager,
    run: () => shell.showManager(shell.manager ? undefined : 'contexts'),
  },
  {
    name: 'Log in on a terminal',
    keys: ['Mod+Shift+a'],
    needs: 'open_login',
    unavailable: (scope) => !toLogInTo(scope) && 'No ticked context has a login plugin that takes a terminal',
    run: (scope) => scope.workspace.dock.logIn(toLogInTo(scope) ?? ''),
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
    needs: 'list_watchers',
    checked: ({ workspace }) => workspace.dock.shows('watchers'),
    run: ({ workspace }) => workspace.dock.toggle('watchers'),
  },
  { name: 'Stop all connections', keys: ['Mod+Shift+x'], needs: 'stop_all', run: api.stopAll },
  { name: 'Restart all watchers', keys: ['Mod+Shift+r'], needs: 'restart_all', run: api.restartAll },
];
