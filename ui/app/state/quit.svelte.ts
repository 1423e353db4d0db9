/** The page's side of quitting: it saves, and asks first if something would be stopped or lost. */

import { live } from 'tauri-plugin-kubetend-api/parts/shared/live.svelte.js';
import { exit, onExitSignal, onQuitRequest, postponeQuit } from './backend.js';
import type { Dock } from './dock.svelte.js';
import { draftStore } from './draft-store.svelte.js';
import { notices } from './notices.svelte.js';
import { whenSaved } from './stored.svelte.js';

/** How long an exit that the user has confirmed waits for a slow disk, in milliseconds. */
const SAVE_TIMEOUT = 3000;

export const runningTasks = () => live.tasks.filter(({ kind, state }) => kind === 'task' && state !== 'stopped');
export const unsavedDrafts = (dock: Dock) => dock.drafts.filter((draft) => draftStore.whyUnsaved(draft));

class Quit {
  isAsking = $state(false);

  async follow(dock: Dock) {
    await onQuitRequest(() => this.request(dock).catch(notices.fail));
    await onExitSignal(() => this.confirm().catch(notices.fail));
  }

  async request(dock: Dock) {
    await live.refreshTasks();
    const saving = draftStore.flush();
    // Only the save shows which drafts can be kept. With a task, the question does not wait for that.
    if (!runningTasks().length) await saving;
    if (!runningTasks().length && !unsavedDrafts(dock).length) return this.confirm();
    this.isAsking = true;
    await postponeQuit();
  }

  async confirm() {
    const saved = Promise.all([draftStore.flush(), whenSaved()]);
    await Promise.race([saved, new Promise((done) => setTimeout(done, SAVE_TIMEOUT))]);
    await exit();
  }
}

export const quit = new Quit();
