/** Actions on the tabs, the dock and the window. */

import { focus, focusNext, searchFieldOf } from '../shell/focus.js';
import { draftStore } from '../state/draft-store.svelte.js';
import { quit } from '../state/quit.svelte.js';
import { shell } from '../state/shell.svelte.js';
import { whenSaved } from '../state/stored.svelte.js';
import type { Action, Scope } from './action.js';

/** Closing and stepping work on the dock's tabs while the focus is there. */
const dockInUse = ({ workspace: { dock } }: Scope) => (shell.region === 'dock' && dock.current ? dock : undefined);

function step(scope: Scope, by: number) {
  const dock = dockInUse(scope);
  const isInDock = dock && dock.panels.length > 1;
  (isInDock ? dock : scope.workspace).step(by);
  focus(isInDock ? 'dock' : 'table');
}

function close(scope: Scope) {
  const dock = dockInUse(scope);
  if (!dock?.current) return scope.workspace.close(scope.tab);
  dock.close(dock.current);
  focus(dock.current ? 'dock' : 'table');
}

const move = ({ workspace, tab }: Scope, by: number) => workspace.move(tab, workspace.tabs.indexOf(tab) + by);

export const TABS: Action[] = [
  { name: 'New tab', keys: ['Mod+t'], run: ({ workspace }) => workspace.open() },
  { name: 'Close tab', keys: ['Mod+w', 'Mod+Shift+w'], run: close },
  {
    name: 'Reopen closed tab',
    keys: ['Mod+Shift+t'],
    unavailable: ({ workspace }) => !workspace.canReopen && 'No tab has been closed',
    run: ({ workspace }) => workspace.reopen(),
  },
  { name: 'Next tab', keys: ['Mod+Tab', 'Mod+PageDown'], run: (scope) => step(scope, 1) },
  { name: 'Previous tab', keys: ['Mod+Shift+Tab', 'Mod+PageUp'], run: (scope) => step(scope, -1) },
  { name: 'Move tab left', keys: ['Mod+Shift+PageUp'], run: (scope) => move(scope, -1) },
  { name: 'Move tab right', keys: ['Mod+Shift+PageDown'], run: (scope) => move(scope, 1) },
];

function maximise(scope: Scope) {
  const part = dockInUse(scope) || !scope.tab.visit.opened || shell.manager ? 'dock' : 'pane';
  if (part === 'dock') scope.workspace.dock.folded = false;
  shell.maximised = shell.maximised ? undefined : part;
  if (shell.maximised) focus(part);
}

/** Takes back one thing, the innermost first. */
function leave({ workspace: { dock }, tab: { visit, table } }: Scope) {
  const isInside = shell.region === 'pane' || shell.region === 'dock';
  const field = shell.manager ? undefined : searchFieldOf(shell.region === 'dock' ? 'dock' : 'pane');
  if (field && (field.value || field.matches(':focus'))) {
    field.value = '';
    field.dispatchEvent(new Event('input', { bubbles: true }));
    return isInside && focus(shell.region);
  }
  if (shell.maximised) return (shell.maximised = undefined);
  if (shell.region === 'dock' && dock.current) {
    if (dock.shows('watchers')) dock.close('watchers');
  } else if (shell.manager) shell.manager = undefined;
  else if (visit.opened) visit.opened = null;
  else if (visit.marked.size) table?.clearSelection();
  else if (visit.filter) visit.filter = '';
  else if (dock.shows('watchers')) dock.close('watchers');
  focus('table');
}

export const WINDOW: Action[] = [
  {
    name: 'Maximise the pane or the dock',
    keys: ['f'],
    unavailable: ({ workspace, tab }) => !tab.visit.opened && !workspace.dock.current && 'Neither is open',
    checked: () => !!shell.maximised,
    run: maximise,
  },
  {
    name: 'Fold the dock',
    keys: ['Mod+j'],
    unavailable: ({ workspace }) => !workspace.dock.current && 'The dock is empty',
    checked: ({ workspace }) => workspace.dock.folded,
    run({ workspace: { dock } }) {
      dock.fold(!dock.folded);
      focus(dock.folded ? 'table' : 'dock');
    },
  },
  { name: 'Next part of the window', keys: ['F6'], run: () => focusNext(1) },
  { name: 'Previous part of the window', keys: ['Shift+F6'], run: () => focusNext(-1) },
  { name: 'Leave a search, or close the pane', keys: ['Escape'], run: leave },
  { name: 'Zoom in', keys: ['Mod++', 'Mod+='], run: () => shell.stepZoom(1) },
  { name: 'Zoom out', keys: ['Mod+-'], run: () => shell.stepZoom(-1) },
  { name: 'Actual size', keys: ['Mod+0'], run: () => shell.stepZoom(0) },
  {
    name: 'Load the page again',
    keys: ['F5'],
    run: () => Promise.all([whenSaved(), draftStore.flush()]).then(() => location.reload()),
  },
  { name: 'Show the keys', keys: ['?'], run: () => (shell.dialog = 'keys') },
  { name: 'Quit', keys: ['Mod+q'], run: ({ workspace }) => quit.request(workspace.dock) },
];
