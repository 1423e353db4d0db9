/**
 * Handles a request to quit. The page saves its state, and asks first if quitting would stop a task or a local
 * terminal, or lose a draft.
 */

import { live } from 'tauri-plugin-kubetend-api/svelte';
import { exit, onExitSignal, onQuitRequest, postponeQuit } from './backend.js';
import type { Dock } from './dock.svelte.js';
import { draftStore } from './draft-store.svelte.js';
import { notices } from './notices.svelte.js';
import { whenSaved } from './preferences.svelte.js';

/** How long a quit waits for a slow disk, in milliseconds. */
const SAVE_TIMEOUT_MS = 3000;

export const runningTasks = () =>
  live.tasks.filter(({ kind, state }) => (kind === 'task' || kind === 'loan') && state !== 'stopped');
export const unsavedDrafts = (dock: Dock) => dock.drafts.filter((draft) => draftStore.whyUnsaved(draft));

const withinSaveTimeout = (saving: Promise<unknown>) =>
  Promise.race([saving, new Promise((resolve) => setTimeout(resolve, SAVE_TIMEOUT_MS))]);

class Quit {
  isDialogOpen = $state(false);

  async subscribe(dock: Dock) {
    await onQuitRequest(() => this.request(dock).catch(notices.showError));
    await onExitSignal(() => this.confirm().catch(notices.showError));
  }

  async request(dock: Dock) {
    await postponeQuit();
    await live.refreshTasks().catch(notices.showError);
    // A failed save is a reason to ask, so try to save first. With a running task the dialog opens anyway.
    if (!runningTasks().length) await withinSaveTimeout(draftStore.flush());
    if (!runningTasks().length && !unsavedDrafts(dock).length) return this.confirm();
    this.isDialogOpen = true;
  }

  async confirm() {
    await withinSaveTimeout(Promise.all([draftStore.flush(), whenSaved()]));
    await exit();
  }
}

export const quit = new Quit();
