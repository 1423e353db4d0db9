/**
 * Stores saved port-forwards, and carries forwards over when their context is renamed. No saved forward starts by
 * itself at launch.
 */

import { SvelteMap } from 'svelte/reactivity';
import * as api from 'tauri-plugin-kubetend-api';
import { messageOf } from '../lib/format.js';
import type { SavedForward } from './formats.js';
import { notices } from './notices.svelte.js';
import { preferences } from './preferences.svelte.js';
import type { ContextIdMapper } from './visit.svelte.js';

export const forwardKey = ({ context, namespace, target, port, localPort }: SavedForward) =>
  JSON.stringify([context, namespace, target, port, localPort]);

export function forwardRequestOf({ context, forward }: api.ConnectionInfo): SavedForward | undefined {
  if (!forward) return;
  const { namespace, target, port, localPort } = forward;
  return { context, namespace, target, port, localPort };
}

/** The forwards that ended in this window, by their keys. They stay listed, so that they can be started again. */
export const endedForwards = new SvelteMap<string, { forward: SavedForward; reason?: string }>();

/** Records the forwards that a change of the kubeconfig has ended, other than by a rename. */
export function recordEndedForwards({ ended, renamed, removed }: api.ContextsChanged) {
  for (const forward of ended.flatMap((connection) => forwardRequestOf(connection) ?? [])) {
    if (renamed.some(({ from }) => from === forward.context)) continue;
    const cause = removed.includes(forward.context) ? 'was removed' : 'now points to another cluster';
    endedForwards.set(forwardKey(forward), { forward, reason: `Ended because its context ${cause}.` });
  }
}

export function setSaved(forward: SavedForward, isSaved: boolean) {
  preferences.forwards.update(({ forwards }) => ({
    forwards: [...forwards.filter((other) => forwardKey(other) !== forwardKey(forward)), ...(isSaved ? [forward] : [])],
  }));
}

/** Renames the contexts of the saved forwards, and restarts on the same ports the forwards that the rename stopped. */
export function renameForwardContexts(newIdOf: ContextIdMapper, ended: api.ConnectionInfo[]) {
  const withNewContext = (forward: SavedForward) => ({ ...forward, context: newIdOf(forward.context) });
  if (preferences.forwards.value.forwards.length)
    preferences.forwards.update(({ forwards }) => ({ forwards: forwards.map(withNewContext) }));
  for (const forward of ended.flatMap((connection) => forwardRequestOf(connection) ?? [])) {
    if (newIdOf(forward.context) === forward.context) continue;
    api.startForward(withNewContext(forward)).catch((error: unknown) => {
      notices.warn(`The forward from ${forward.localPort} did not start again after the rename: ${messageOf(error)}`);
    });
  }
}
