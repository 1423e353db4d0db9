/** Turns the window's key presses and right clicks into actions and menus. */

import { chordOf, copy, formatChord, IS_MAC } from 'tauri-plugin-kubetend-api/svelte';
import { logSearch } from '../dock/log-search.js';
import { trackFocusedRegion } from '../shell/focus.js';
import { notices } from '../state/notices.svelte.js';
import { shell } from '../state/shell.svelte.js';
import type { Workspace } from '../state/workspace.svelte.js';
import { appliesToKind, scopeOf, unavailableReason, type Action, type ActionScope } from './action.js';
import { allActions, runAction } from './index.js';
import { currentChord } from './keys.js';

/** The event's innermost target, even inside a shadow root. */
const innermostTarget = (event: Event) => event.composedPath().find((target) => target instanceof Element);
const isTextField = (target?: Element) =>
  !!target?.matches('input:not([type="checkbox"]), textarea, select, [contenteditable]');
const selectedText = () => String(getSelection() ?? '');

/** Whether a text field needs this key itself: to type or edit text, or on a Mac to move by a word with Alt. */
function isTextEditingKey(chord: string, event: KeyboardEvent): boolean {
  const isCharacter = /^(Shift\+)?.$/.test(chord);
  const erases = ['Backspace', 'Delete'].includes(event.key);
  return (
    isCharacter ||
    erases ||
    ['Mod+c', 'Mod+d', 'Mod+y', 'Mod+Shift+z', 'ContextMenu'].includes(chord) ||
    (event.altKey && IS_MAC)
  );
}

/** Whether to tell the user why a shortcut did nothing. */
function shouldExplainRefusal(action: Action, scope: ActionScope): boolean {
  if (action.permission === 'preview_change') return true;
  return !!action.objects && (!appliesToKind(action, scope) || scope.rows.length > 1);
}

export function handleKey(event: KeyboardEvent, workspace: Workspace) {
  const chord = chordOf(event);
  const target = innermostTarget(event);
  if (event.defaultPrevented || event.isComposing) return;
  if (logSearch.takeKey(event)) return event.preventDefault();
  const isModifier = ['Shift', 'Control', 'Meta', 'Alt', 'AltGraph'].includes(event.key);
  if (!isModifier && chord !== currentChord('/')) logSearch.cancel();
  if (isTextField(target) && isTextEditingKey(chord, event)) return;
  if (chord === 'Mod+c' && selectedText()) return;
  if (chord === 'F10' || chord === 'Shift+F10' || chord === 'ContextMenu') {
    event.preventDefault();
    return chord === 'F10' ? openAppMenu() : openMenuAtFocus(target);
  }
  const scope = scopeOf(workspace);
  const candidates = allActions().filter(({ keys }) => keys.map(currentChord).includes(chord));
  const action = candidates.find((action) => appliesToKind(action, scope)) ?? candidates[0];
  if (!action || (action.onlyInTable && !target?.matches('[role="grid"]'))) return;
  // A user who is working in the dock, such as in a log, does not mean to act on a row of the table above it.
  if (action.objects && shell.focusedRegion === 'dock') return;
  event.preventDefault();
  const reason = unavailableReason(action, scope);
  if (!reason) void runAction(action, scope);
  else if (shouldExplainRefusal(action, scope))
    notices.confirm(`${action.name.replace('…', '')}: ${reason.charAt(0).toLowerCase()}${reason.slice(1)}`);
}

export const openAppMenu = () => shell.openMenu('Menu', 'app', document.querySelector('[data-menu]'));

/** Opens the context menu of the focused element, by dispatching a right click on it or on its active row. */
function openMenuAtFocus(target: Element = document.body) {
  const root = target.getRootNode() as Document | ShadowRoot;
  const active = root.getElementById(target.getAttribute('aria-activedescendant') ?? '');
  const anchor = active ?? target.querySelector('[role="row"]:not(.head)') ?? target;
  const { left, top, height } = anchor.getBoundingClientRect();
  const clientX = Math.max(left, target.getBoundingClientRect().left) + 24;
  const clientY = top + Math.min(height, 28);
  anchor.dispatchEvent(
    new MouseEvent('contextmenu', { bubbles: true, composed: true, cancelable: true, clientX, clientY }),
  );
}

/**
 * Handles a right click on anything without a menu of its own. A text field keeps the system's menu, because only that
 * can paste.
 */
export function handleContextMenu(event: MouseEvent) {
  const target = event.target instanceof Element ? event.target : undefined;
  const text = selectedText();
  if (event.defaultPrevented || isTextField(innermostTarget(event))) return;
  event.preventDefault();
  if (innermostTarget(event)?.closest('dialog')) return;
  trackFocusedRegion(event);
  if (text) {
    const copyItem = { label: 'Copy', hint: formatChord('Mod+c'), run: () => copy(text).catch(notices.showError) };
    shell.openMenu('Text', [[copyItem]], event);
  } else if (target?.closest('[data-region="pane"]')) {
    shell.openMenu('Row', 'rows', event);
  } else {
    shell.openMenu('Menu', 'app', event);
  }
}
