/** Actions that filter, sort and configure the table, and actions that navigate. */

import { logSearch } from '../dock/log-search.js';
import { focus, searchFieldOf } from '../shell/focus.js';
import { layoutOf, showsUsage, toggleUsage, toggleWide } from '../state/layouts.js';
import { shell } from '../state/shell.svelte.js';
import { requiresTable, requiresView, type Action, type ActionScope } from './action.js';

const requiresNamespacedKind = (scope: ActionScope) =>
  requiresView(scope) || (!scope.tab.place.namespaced && 'This kind is cluster-scoped');

/** Focuses the search field of the pane or the dock if the focus is there, and otherwise the table's filter. */
function focusSearchField() {
  if (logSearch.isExpected) return logSearch.start();
  const field = ['pane', 'dock'].includes(shell.focusedRegion) && searchFieldOf(shell.focusedRegion);
  if (field) return field.focus();
  shell.closeOverlays();
  focus('filter');
}

export const TABLE_ACTIONS: Action[] = [
  { name: 'Filter the table', keys: ['/', 'Mod+f'], unavailable: requiresView, run: focusSearchField },
  { name: 'Filter by labels', keys: ['Shift+l'], unavailable: requiresTable, run: () => focus('selector') },
  {
    name: 'Only problems',
    keys: ['p'],
    unavailable: requiresTable,
    checked: ({ tab }) => tab.visit.problemsOnly,
    run: ({ tab }) => (tab.visit.problemsOnly = !tab.visit.problemsOnly),
  },
  {
    name: 'Choose namespaces…',
    keys: ['n'],
    unavailable: requiresNamespacedKind,
    run: () => (shell.dialog = 'namespaces'),
  },
  {
    name: 'All namespaces',
    keys: ['0'],
    unavailable: requiresNamespacedKind,
    run: ({ tab }) => tab.chooseNamespaces([]),
  },
  { name: 'Sort by…', keys: ['o'], unavailable: requiresTable, run: () => shell.openPalette('sort by ') },
  {
    name: 'Wide columns',
    keys: ['Shift+w'],
    unavailable: requiresTable,
    checked: ({ tab }) => layoutOf(tab.place.resource).wide,
    run: ({ tab }) => toggleWide(tab.place.resource),
  },
  {
    name: 'CPU and memory columns',
    keys: ['Mod+u'],
    unavailable: (scope) =>
      requiresTable(scope) || (!['pods', 'nodes'].includes(scope.tab.place.resource) && 'Only for pods and nodes'),
    checked: ({ tab }) => showsUsage(tab.place),
    run: ({ tab }) => toggleUsage(tab.place),
  },
  {
    name: 'Choose columns…',
    keys: ['Shift+c'],
    unavailable: (scope) =>
      requiresTable(scope) || (!scope.tab.table?.frame?.columns.length && 'The table has not loaded yet'),
    run: () => (shell.dialog = 'columns'),
  },
  { name: 'Save this view…', keys: ['Mod+s'], unavailable: requiresView, run: () => (shell.dialog = 'view') },
];

export const NAVIGATION_ACTIONS: Action[] = [
  { name: 'Go to anything…', keys: ['Mod+k', ':'], run: () => shell.openPalette() },
  { name: 'Open a saved view…', keys: ['v'], run: () => shell.openPalette('view ') },
  {
    name: 'Back',
    keys: ['Alt+ArrowLeft'],
    unavailable: ({ tab }) => !tab.canNavigate(-1) && 'This is the first view of the tab',
    run: ({ tab }) => tab.navigate(-1),
  },
  {
    name: 'Forward',
    keys: ['Alt+ArrowRight'],
    unavailable: ({ tab }) => !tab.canNavigate(1) && 'This is the last view of the tab',
    run: ({ tab }) => tab.navigate(1),
  },
];
