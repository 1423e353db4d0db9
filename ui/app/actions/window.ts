/** Actions on the tabs, the dock and the window. */

import { focus, focusNext, searchFieldOf } from '../shell/focus.js';
import { draftStore } from '../state/draft-store.svelte.js';
import { quit } from '../state/quit.svelte.js';
import { shell } from '../state/shell.svelte.js';
import { whenSaved } from '../state/preferences.svelte.js';
import type { Action, ActionScope } from './action.js';

/** Returns the dock if it has the focus. The actions that close and switch tabs then work on the dock's tabs. */
const focusedDock = ({ workspace: { dock } }: ActionScope) =>
  shell.focusedRegion === 'dock' && dock.current ? dock : undefined;

function switchTab(scope: ActionScope, offset: number) {
  const dock = focusedDock(scope);
  const isInDock = dock && dock.panels.length > 1;
  (isInDock ? dock : scope.workspace).step(offset);
  focus(isInDock ? 'dock' : 'table');
}

function closeTab(scope: ActionScope) {
  const dock = focusedDock(scope);
  if (!dock?.current) return scope.workspace.close(scope.tab);
  dock.close(dock.current);
  focus(dock.current ? 'dock' : 'table');
}

const moveTab = ({ workspace, tab }: ActionScope, offset: number) =>
  workspace.move(tab, workspace.tabs.indexOf(tab) + offset);

export const TAB_ACTIONS: Action[] = [
  { name: 'New tab', keys: ['Mod+t'], run: ({ workspace }) => workspace.open() },
  { name: 'Close tab', keys: ['Mod+w', 'Mod+Shift+w'], run: closeTab },
  {
    name: 'Reopen closed tab',
    keys: ['Mod+Shift+t'],
    unavailable: ({ workspace }) => !workspace.canReopen && 'No tab has been closed',
    run: ({ workspace }) => workspace.reopen(),
  },
  { name: 'Next tab', keys: ['Mod+Tab', 'Mod+PageDown'], run: (scope) => switchTab(scope, 1) },
  { name: 'Previous tab', keys: ['Mod+Shift+Tab', 'Mod+PageUp'], run: (scope) => switchTab(scope, -1) },
  { name: 'Move tab left', keys: ['Mod+Shift+PageUp'], run: (scope) => moveTab(scope, -1) },
  { name: 'Move tab right', keys: ['Mod+Shift+PageDown'], run: (scope) => moveTab(scope, 1) },
];

function toggleMaximised(scope: ActionScope) {
  const part = focusedDock(scope) || !scope.tab.visit.opened || shell.managerPage ? 'dock' : 'pane';
  if (part === 'dock') scope.workspace.dock.folded = false;
  shell.maximised = shell.maximised ? undefined : part;
  if (shell.maximised) focus(part);
}

/** Handles Escape: it clears or closes one thing, the innermost first. */
function handleEscape({ workspace: { dock }, tab: { visit, table } }: ActionScope) {
  const isInPaneOrDock = shell.focusedRegion === 'pane' || shell.focusedRegion === 'dock';
  const field = shell.managerPage ? undefined : searchFieldOf(shell.focusedRegion === 'dock' ? 'dock' : 'pane');
  if (field && (field.value || field.matches(':focus'))) {
    field.value = '';
    field.dispatchEvent(new Event('input', { bubbles: true }));
    if (isInPaneOrDock) focus(shell.focusedRegion);
    return;
  }
  if (shell.maximised) {
    shell.maximised = undefined;
    return;
  }
  if (shell.focusedRegion === 'dock' && dock.current) {
    if (dock.isShowing('watchers')) dock.close('watchers');
  } else if (shell.managerPage) shell.managerPage = undefined;
  else if (visit.opened) visit.opened = null;
  else if (visit.marked.size) table?.clearSelection();
  else if (visit.filter) visit.filter = '';
  else if (dock.isShowing('watchers')) dock.close('watchers');
  focus('table');
}

export const WINDOW_ACTIONS: Action[] = [
  {
    name: 'Maximise the pane or the dock',
    keys: ['f'],
    unavailable: ({ workspace, tab }) =>
      !tab.visit.opened && !workspace.dock.current && 'Neither the pane nor the dock is open',
    checked: () => !!shell.maximised,
    run: toggleMaximised,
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
  { name: 'Leave a search, or close the pane', keys: ['Escape'], run: handleEscape },
  { name: 'Zoom in', keys: ['Mod++', 'Mod+='], run: () => shell.stepZoom(1) },
  { name: 'Zoom out', keys: ['Mod+-'], run: () => shell.stepZoom(-1) },
  { name: 'Actual size', keys: ['Mod+0'], run: () => shell.stepZoom(0) },
  {
    name: 'Reload the window',
    keys: ['F5'],
    run: () => Promise.all([whenSaved(), draftStore.flush()]).then(() => location.reload()),
  },
  { name: 'Settings…', keys: ['Mod+,'], run: () => (shell.dialog = 'settings') },
  { name: 'Show the keys', keys: ['?'], run: () => (shell.dialog = 'keys') },
  { name: 'Quit', aliases: ['q'], keys: ['Mod+q'], run: ({ workspace }) => quit.request(workspace.dock) },
];
