/**
 * Stores saved port-forwards, and carries forwards over when their context is renamed. No saved forward starts by
 * itself at launch.
 */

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
