/** The page's side of quitting: it saves, and asks first if something would be stopped or lost. */

import { live } from 'tauri-plugin-kubetend-api/parts/shared/live.svelte.js';
import { exit, onExitSignal, onQuitRequest, postponeQuit } from './backend.js';
import type { Dock } from './dock.svelte.js';
import { draftStore } from './draft-store.svelte.js';
import { notices } from './notices.svelte.js';
import { whenSaved } from './stored.svelte.js';

/** How long a quit waits for a slow disk, in milliseconds. */
const SAVE_TIMEOUT = 3000;

export const runningTasks = () => live.tasks.filter(({ kind, state }) => kind === 'task' && state !== 'stopped');
export const unsavedDrafts = (dock: Dock) => dock.drafts.filter((draft) => draftStore.whyUnsaved(draft));

const withinSaveTimeout = (saving: Promise<unknown>) =>
  Promise.race([saving, new Promise((done) => setTimeout(done, SAVE_TIMEOUT))]);

class Quit {
  isAsking = $state(false);

  async follow(dock: Dock) {
    await onQuitRequest(() => this.request(dock).catch(notices.fail));
    await onExitSignal(() => this.confirm().catch(notices.fail));
  }

  async request(dock: Dock) {
    await postponeQuit();
    await live.refreshTasks().catch(notices.fail);
    // A draft that cannot be saved is a reason to ask. With a running task there is a reason already.
    if (!runningTasks().length) await withinSaveTimeout(draftStore.flush());
    if (!runningTasks().length && !unsavedDrafts(dock).length) return this.confirm();
    this.isAsking = true;
  }

  async confirm() {
    await withinSaveTimeout(Promise.all([draftStore.flush(), whenSaved()]));
    await exit();
  }
}

export const quit = new Quit();
