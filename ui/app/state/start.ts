import * as api from '$plugin/api/index.js';
import { count } from '$plugin/shared/format.js';
import { live } from '$plugin/shared/live.svelte.js';
import { launchState } from './backend.js';
import { navigation } from './navigation.svelte.js';
import { shell } from './shell.svelte.js';
import { heldRenames } from './table.svelte.js';

/** Loads what the first screen needs, and begins to follow changes of the contexts. */
export async function start(): Promise<void> {
  const [launch] = await Promise.all([launchState(), live.start(), api.on('contexts-changed', contextsChanged)]);
  [shell.followCurrent, shell.version] = [launch.followCurrent, launch.version];
  if (launch.notice) shell.notify(launch.notice, true);
  navigation.begin(launch.place);
}

async function contextsChanged({ removed, renamed, stopped }: api.ContextsChanged): Promise<void> {
  const gone = removed.filter((id) => !renamed.some(({ from }) => from === id));
  if (gone.length) {
    const watchers = gone.reduce((sum, id) => sum + (stopped[id] ?? 0), 0);
    const which = gone.length > 3 ? count(gone.length, 'context') : gone.map(live.name).join(', ');
    shell.notify(
      `${which} ${gone.length > 1 ? 'were' : 'was'} removed from the kubeconfig. ${count(watchers, 'watcher')} stopped.`,
    );
  }
  await live.refreshContexts();
  for (const { from, to } of renamed) {
    if (stopped[from] || !navigation.place.contexts.includes(from)) navigation.rename(from, to);
    else heldRenames.set(from, to);
  }
}
