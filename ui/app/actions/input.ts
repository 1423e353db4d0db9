/** Turns the window's keys and right clicks into actions and menus. */

import { copy } from 'tauri-plugin-kubetend-api/parts/shared/clipboard.js';
import { chordOf, IS_MAC, shown } from 'tauri-plugin-kubetend-api/parts/shared/chord.js';
import { noteRegion } from '../shell/focus.js';
import { notices } from '../state/notices.svelte.js';
import { shell } from '../state/shell.svelte.js';
import type { Workspace } from '../state/workspace.svelte.js';
import { fits, scopeOf, whyNot } from './action.js';
import { ACTIONS, perform } from './index.js';

const targetOf = (event: Event) => event.composedPath().find((target) => target instanceof Element);
const isField = (target?: Element) =>
  !!target?.matches('input:not([type="checkbox"]), textarea, select, [contenteditable]');
const selectedText = () => String(getSelection() ?? '');

export function handleKey(event: KeyboardEvent, workspace: Workspace) {
  const [chord, target] = [chordOf(event), targetOf(event)];
  if (event.defaultPrevented || event.isComposing) return;
  // In a field a letter is text, and on a Mac Alt with an arrow moves by a word.
  if (isField(target) && (/^(Shift\+)?.$|^Mod\+[cd]$|^Delete$|^ContextMenu$/.test(chord) || (event.altKey && IS_MAC)))
    return;
  if (chord === 'Mod+c' && selectedText()) return;
  if (chord === 'F10' || chord === 'Shift+F10' || chord === 'ContextMenu') {
    event.preventDefault();
    return chord === 'F10' ? openAppMenu() : openMenuAtFocus(target);
  }
  const scope = scopeOf(workspace);
  const bound = ACTIONS.filter(({ keys }) => keys.includes(chord));
  const action = bound.find((action) => fits(action, scope)) ?? bound[0];
  if (!action || (action.inTable && !target?.matches('[role="grid"]'))) return;
  // Who is reading a log does not mean a row of the table above it.
  if (action.objects && shell.region === 'dock') return;
  event.preventDefault();
  const reason = whyNot(action, scope);
  if (!reason) void perform(action, scope);
  else if (action.needs === 'preview_change' || (action.objects && (!fits(action, scope) || scope.rows.length > 1)))
    notices.confirm(`${action.name.replace('…', '')}: ${reason.charAt(0).toLowerCase()}${reason.slice(1)}`);
}

export const openAppMenu = () => shell.openMenu('Menu', 'app', document.querySelector('[data-menu]'));

/** As if what has the focus had been clicked with the right button. */
function openMenuAtFocus(target: Element = document.body) {
  const root = target.getRootNode() as Document | ShadowRoot;
  const active = root.getElementById(target.getAttribute('aria-activedescendant') ?? '');
  const at = active ?? target.querySelector('[role="row"]:not(.head)') ?? target;
  const { left, top, height } = at.getBoundingClientRect();
  const [clientX, clientY] = [Math.max(left, target.getBoundingClientRect().left) + 24, top + Math.min(height, 28)];
  at.dispatchEvent(
    new MouseEvent('contextmenu', { bubbles: true, composed: true, cancelable: true, clientX, clientY }),
  );
}

/** For whatever has no menu of its own. A field keeps the system's, which alone can paste. */
export function handleMenu(event: MouseEvent) {
  const [target, text] = [event.target instanceof Element ? event.target : undefined, selectedText()];
  if (event.defaultPrevented || isField(targetOf(event))) return;
  event.preventDefault();
  if (targetOf(event)?.closest('dialog')) return;
  noteRegion(event);
  if (text)
    shell.openMenu(
      'Text',
      [[{ label: 'Copy', hint: shown('Mod+c'), run: () => copy(text).catch(notices.fail) }]],
      event,
    );
  else if (target?.closest('[data-region="pane"]')) shell.openMenu('Row', 'rows', event);
  else shell.openMenu('Menu', 'app', event);
}
