import { listActions, type UserActions } from 'tauri-plugin-kubetend-api';
import { live } from 'tauri-plugin-kubetend-api/svelte';
import { notices } from './notices.svelte.js';

/** Mirrors the user's files of actions. They are read again whenever the user may have edited them. */
class UserActionFiles {
  list = $state.raw<UserActions>({ folder: '', actions: [], errors: [] });

  subscribe() {
    window.addEventListener('focus', this.refresh);
    void this.refresh();
  }

  refresh = async () => {
    if (!live.isPermitted('list_actions')) return;
    const list = await listActions().catch(notices.showError);
    if (!list || JSON.stringify(list) === JSON.stringify(this.list)) return;
    const [first, ...others] = list.errors.filter((error) => !this.list.errors.includes(error));
    const more = others.length ? `. Settings lists ${others.length} more.` : '';
    if (first) notices.warn(`One of your actions cannot be read: ${first}${more}`);
    this.list = list;
  };
}

export const userActionFiles = new UserActionFiles();
