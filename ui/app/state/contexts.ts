/** What the window does and says when contexts come, go, are renamed or point elsewhere. */

import * as api from 'tauri-plugin-kubetend-api';
import { count } from 'tauri-plugin-kubetend-api/parts/shared/format.js';
import { live } from 'tauri-plugin-kubetend-api/parts/shared/live.svelte.js';
import { renameForwards } from './forwards.js';
import { notices } from './notices.svelte.js';
import { renameSaved } from './saved.js';
import { shell } from './shell.svelte.js';
import type { Workspace } from './workspace.svelte.js';

export const followContexts = (workspace: Promise<Workspace>) =>
  api.on('contexts-changed', async (change) => changed(await workspace, change));

async function changed(workspace: Workspace, { removed, renamed, repointed, stopped, ended }: api.ContextsChanged) {
  const newIds = new Map(renamed.map(({ from, to }) => [from, to]));
  await live.refreshContexts();

  const gone = removed.filter((id) => !newIds.has(id));
  // The manager shows what it has done, and a notice would lie over its Undo.
  if (gone[0] !== undefined && !shell.manager) {
    const which = gone.length > 3 ? count(gone.length, 'context') : gone.map(live.name).join(', ');
    const watchers = gone.reduce((sum, id) => sum + (stopped[id] ?? 0), 0);
    const isKubectls = gone.every((id) => !live.former.get(id)?.standalone);
    const fate = `${which} ${isKubectls ? 'were removed from the kubeconfig' : 'are gone'}`;
    const others = ended.filter(({ context }) => gone.includes(context)).length;
    const more = others ? ` and ${count(others, 'other connection')}` : '';
    notices.tellUntil(
      () => gone.every((id) => live.byId.has(id)),
      `${gone.length > 1 ? fate : live.absence(gone[0])}. ${count(watchers, 'watcher')}${more} stopped.`,
    );
  }
  for (const id of workspace.contexts) {
    const [to, context] = [newIds.get(id), live.byId.get(id)];
    if (to && context) {
      const text = `${context.name} was renamed to ${live.name(to)}, and this view has followed it.`;
      notices.warn(`${text} The name ${context.name} now means the context in ${context.source}.`);
    } else if (context && repointed.includes(id)) {
      const text = `${context.label} now has another server or certificate authority, so it may be another cluster`;
      notices.warn(`${text}: ${context.server}`);
    }
  }
  if (!renamed.length) return;
  const newId = (id: string) => newIds.get(id) ?? id;
  workspace.rename(newId);
  renameSaved(newId);
  renameForwards(newId, ended);
}
