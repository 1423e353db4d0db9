import type { Target } from 'tauri-plugin-kubetend-api';
import { live } from 'tauri-plugin-kubetend-api/svelte';
import { LiveInsight } from '../state/insight.svelte.js';
import { getWorkspace } from '../state/workspace.svelte.js';

/** Follows an object's owners for as long as the component lives. Its Application may be in any ticked context. */
export function watchOwners(getTarget: () => Target | undefined): LiveInsight<'owners'> {
  const workspace = getWorkspace();
  return new LiveInsight<'owners'>(() => {
    const target = live.isPermitted('open_insight') ? getTarget() : undefined;
    return target ? { about: 'owners', ...target, contexts: workspace.tab.place.contexts } : null;
  });
}
