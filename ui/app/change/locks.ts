/** Locking and unlocking, as items of a menu. */

import * as api from 'tauri-plugin-kubetend-api';
import { live, unlockLabel } from 'tauri-plugin-kubetend-api/svelte';
import { notices } from '../state/notices.svelte.js';
import { shell, type MenuItem } from '../state/shell.svelte.js';

export const setLock = (context: string, locked: boolean) => api.setLock(context, locked).catch(notices.showError);

export function lockItem(context: string): MenuItem {
  const lock = live.byId.get(context)?.lock;
  return {
    label: lock ? unlockLabel(lock) : 'Lock against changes and shells',
    unavailable: lock === 'readOnly' ? 'The app was started with --read-only' : undefined,
    run: () => setLock(context, !lock),
  };
}

export function lockMenu(contexts: string[], at: Element | null) {
  const present = contexts.filter((id) => live.byId.has(id));
  const named = (context: string) => {
    const item = lockItem(context);
    return {
      ...item,
      context,
      label: `${live.labelOf(context)}: ${item.label}`,
      hint: item.label.replace(/ against.*/, ''),
    };
  };
  shell.openMenu('Locks', [present.map(named)], at);
}
