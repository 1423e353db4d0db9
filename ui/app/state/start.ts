import { live } from 'tauri-plugin-kubetend-api/svelte';
import { launchState, onLinkOpened, setZoom } from './backend.js';
import { changes } from './changes.svelte.js';
import { subscribeToContextChanges } from './contexts.js';
import { notices } from './notices.svelte.js';
import { shell } from './shell.svelte.js';
import { preferences } from './preferences.svelte.js';
import { userActionFiles } from './user-actions.svelte.js';
import { Workspace } from './workspace.svelte.js';

/** Loads what the first screen needs, and subscribes to changes of the contexts. */
export async function start(): Promise<Workspace> {
  const workspace = loadWorkspace();
  await subscribeToContextChanges(workspace);
  return workspace;
}

async function loadWorkspace(): Promise<Workspace> {
  const all = Object.values(preferences);
  const [launch] = await Promise.all([launchState(all.map(({ key }) => key)), live.start()]);
  shell.followCurrent = launch.followCurrent;
  shell.version = launch.version;
  shell.hasKubeconfigFlag = launch.hasKubeconfigFlag;
  shell.logFile = launch.logFile ?? undefined;
  shell.downloads = launch.downloads ?? '';
  launch.notices.forEach((text) => notices.warn(text));
  all.forEach((preference) => preference.load(launch.stored[preference.key]));
  if (shell.zoom !== 1) await setZoom(shell.zoom).catch(notices.showError);
  changes.subscribe().catch(notices.showError);
  userActionFiles.subscribe();

  const workspace = new Workspace(launch.place);
  if (launch.isOverview) workspace.tab.visit.insight = 'overview';
  if (launch.link) shell.offerLink(launch.link);
  onLinkOpened((link) => shell.offerLink(link)).catch(notices.showError);
  if (launch.isKindFromCli) workspace.tab.visit.unresolvedKind = { opened: launch.opened };
  return workspace;
}
