/** Updates the window and notifies the user when contexts are removed, renamed or pointed at another cluster. */

import * as api from 'tauri-plugin-kubetend-api';
import { count, live } from 'tauri-plugin-kubetend-api/svelte';
import { recordEndedForwards, renameForwardContexts } from './forwards.svelte.js';
import { notices } from './notices.svelte.js';
import { renameSavedContexts } from './saved.js';
import { shell } from './shell.svelte.js';
import type { Workspace } from './workspace.svelte.js';

export const subscribeToContextChanges = (workspace: Promise<Workspace>) =>
  api.on('contexts-changed', async (change) => handleContextsChanged(await workspace, change));

async function handleContextsChanged(workspace: Workspace, change: api.ContextsChanged) {
  const newIds = new Map(change.renamed.map(({ from, to }) => [from, to]));
  await live.refreshContexts();

  recordEndedForwards(change);
  const removedIds = change.removed.filter((id) => !newIds.has(id));
  // The context manager reports its own edits, and a notice would cover its Undo button.
  if (!shell.managerPage) announceRemoval(removedIds, change);
  for (const id of workspace.contexts) warnIfIdChangedMeaning(id, newIds.get(id), change);

  if (!change.renamed.length) return;
  const newIdOf = (id: string) => newIds.get(id) ?? id;
  workspace.renameContexts(newIdOf);
  renameSavedContexts(newIdOf);
  renameForwardContexts(newIdOf, change.ended);
}

/** Says which contexts were removed and what was stopped with them. The notice disappears if they all come back. */
function announceRemoval(ids: string[], { stopped, ended }: api.ContextsChanged) {
  const [firstId] = ids;
  if (firstId === undefined) return;

  const names = ids.length > 3 ? count(ids.length, 'context') : ids.map(live.labelOf).join(', ');
  const wereAllInKubeconfig = ids.every((id) => !live.removedContexts.get(id)?.standalone);
  const pluralHeadline = `${names} ${wereAllInKubeconfig ? 'were removed from the kubeconfig' : 'are gone'}`;
  const headline = ids.length > 1 ? pluralHeadline : live.missingReason(firstId);

  const watcherCount = ids.reduce((sum, id) => sum + (stopped[id] ?? 0), 0);
  const connectionCount = ended.filter(({ context }) => ids.includes(context)).length;
  const connections = connectionCount ? ` and ${count(connectionCount, 'other connection')}` : '';

  const areAllBack = () => ids.every((id) => live.byId.has(id));
  notices.showUntil(areAllBack, `${headline}. ${count(watcherCount, 'watcher')}${connections} stopped.`);
}

/** Warns if the id of an open context still exists, but may stand for another cluster than before the change. */
function warnIfIdChangedMeaning(id: string, newId: string | undefined, { repointed }: api.ContextsChanged) {
  const context = live.byId.get(id);
  if (!context) return;
  if (newId) {
    const text = `${context.name} was renamed to ${live.labelOf(newId)}, and this view has followed it.`;
    notices.warn(`${text} The name ${context.name} now means the context in ${context.source}.`);
  } else if (repointed.includes(id)) {
    const text = `${context.label} now has another server or certificate authority, so it may be another cluster`;
    notices.warn(`${text}: ${context.server}`);
  }
}
