import * as api from 'tauri-plugin-kubetend-api';
import { live } from 'tauri-plugin-kubetend-api/parts/shared/live.svelte.js';
import { holds } from 'tauri-plugin-kubetend-api/parts/shared/holds.js';
import { hold, launchState, setZoom } from './backend.js';
import { changes } from './changes.svelte.js';
import { followContexts } from './contexts.js';
import { notices } from './notices.svelte.js';
import { shell } from './shell.svelte.js';
import { stored } from './stored.svelte.js';
import { Workspace } from './workspace.svelte.js';

/** Loads what the first screen needs, and begins to follow changes of the contexts. */
export async function start(): Promise<Workspace> {
  const preferences = Object.values(stored);
  const begin = async () => {
    const [launch] = await Promise.all([launchState(preferences.map(({ key }) => key)), live.start()]);
    [shell.followCurrent, shell.version, shell.hasOwnFiles] = [
      launch.followCurrent,
      launch.version,
      launch.hasOwnFiles,
    ];
    shell.logFile = launch.logFile ?? undefined;
    shell.downloads = launch.downloads ?? '';
    launch.notices.forEach((text) => notices.warn(text));
    preferences.forEach((preference) => preference.load(launch.stored[preference.key]));
    if (shell.zoom !== 1) await setZoom(shell.zoom).catch(notices.fail);
    holds.begin(launch.held, (ids) => hold(ids).catch(notices.fail));
    changes.follow().catch(notices.fail);
    const workspace = new Workspace(launch.place);
    if (launch.isTyped) workspace.tab.visit.typed = { opened: launch.opened };
    return workspace;
  };
  const workspace = begin();
  await Promise.all([
    followContexts(workspace),
    api.on('watcher-stopped', async (stopped) => holdIfByHand(await workspace, stopped)),
  ]);
  return workspace;
}

/** Stopping a log, a pane or an idle watcher does not stop a context whose table is still on screen. */
function holdIfByHand({ tab }: Workspace, { reason, context, resource, namespace, shape }: api.WatcherStopped) {
  const { place, sources, insight } = tab.visit;
  // Such a page has no one watcher that stands for it.
  if (reason === 'user' && insight && place.contexts.includes(context)) return holds.add(context);
  if (reason !== 'user' || shape !== 'table') return;
  const isOnScreen =
    resource === place.resource.toLowerCase() &&
    sources.some((source) => source.context === context && source.namespace === namespace);
  if (isOnScreen || !place.contexts.includes(context)) holds.add(context);
}
