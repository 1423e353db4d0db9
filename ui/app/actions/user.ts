/** Turns the user's own actions into entries for the table of actions. */

import type { UserAction } from 'tauri-plugin-kubetend-api';
import { LocalPanel } from '../state/dock.svelte.js';
import { kinds } from '../state/kinds.svelte.js';
import { shell } from '../state/shell.svelte.js';
import { userActionFiles } from '../state/user-actions.svelte.js';
import type { Action, ActionScope } from './action.js';
import { currentChord, RESERVED_CHORD } from './keys.js';

/** Returns what has the action's key, in which case the action gets none. */
export function keyConflict(action: UserAction, builtIn: Action[]): string | undefined {
  const { key } = action;
  if (!key) return undefined;
  if (RESERVED_CHORD.test(key)) return 'the window';
  const { actions } = userActionFiles.list;
  const coversKinds = ({ kinds: names }: UserAction) =>
    !names.length || (action.kinds.length > 0 && action.kinds.every((name) => names.includes(name)));
  const owner =
    builtIn.find(({ keys }) => keys.some((chord) => chord === key || currentChord(chord) === key)) ??
    actions.slice(0, actions.indexOf(action)).find((earlier) => earlier.key === key && coversKinds(earlier));
  return owner && `“${owner.name.replace('…', '')}”`;
}

export function fromUserAction(action: UserAction, builtIn: Action[]): Action {
  const isForKind = (resource: string) => action.kinds.some((name) => kinds.hasName(resource, name));
  return {
    name: action.confirm || action.needsContainer ? `${action.name}…` : action.name,
    keys: [keyConflict(action, builtIn) ? '' : (action.key ?? '')],
    objects: { kinds: action.kinds.length ? { name: action.kinds.join(', '), has: isForKind } : undefined, max: 1 },
    permission: 'open_local_terminal',
    run: (scope) => start(action, scope),
  };
}

function start(action: UserAction, { workspace, tab, rows: [id] }: ActionScope) {
  if (!id) return;
  const { resource } = tab.place;
  const version = kinds.findByName(id.context, resource)?.version;
  const run = (container?: string) => {
    const call = { name: action.name, resource, version, object: id.name, container, confirmed: action.confirm };
    workspace.dock.show(new LocalPanel(id.context, id.namespace, { call, closesOnSuccess: action.closeOnSuccess }));
  };
  if (!action.confirm && !action.needsContainer) return run();
  shell.requestedAction = { action, resource, id, run };
  shell.dialog = 'action';
}
