import { live } from 'tauri-plugin-kubetend-api/parts/shared/live.svelte.js';
import { launchState, setZoom } from './backend.js';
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
    changes.follow().catch(notices.fail);
    const workspace = new Workspace(launch.place);
    if (launch.isTyped) workspace.tab.visit.typed = { opened: launch.opened };
    return workspace;
  };
  const workspace = begin();
  await followContexts(workspace);
  return workspace;
}
