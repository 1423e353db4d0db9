/** Saved forwards, and the running ones through a rename. Nothing here starts one at launch. */

import * as api from 'tauri-plugin-kubetend-api';
import { messageOf } from 'tauri-plugin-kubetend-api/parts/shared/format.js';
import type { SavedForward } from './formats.js';
import { notices } from './notices.svelte.js';
import { stored } from './stored.svelte.js';
import type { Renamed } from './visit.svelte.js';

export const keyOf = ({ context, namespace, target, port, localPort }: SavedForward) =>
  JSON.stringify([context, namespace, target, port, localPort]);

export function requestOf({ context, forward }: api.ConnectionInfo): SavedForward | undefined {
  if (!forward) return;
  const { namespace, target, port, localPort } = forward;
  return { context, namespace, target, port, localPort };
}

export function setSaved(forward: SavedForward, isSaved: boolean) {
  stored.forwards.update(({ forwards }) => ({
    forwards: [...forwards.filter((other) => keyOf(other) !== keyOf(forward)), ...(isSaved ? [forward] : [])],
  }));
}

/** Those that the rename has stopped start again, on the same ports. */
export function renameForwards(renamed: Renamed, ended: api.ConnectionInfo[]) {
  const follow = (forward: SavedForward) => ({ ...forward, context: renamed(forward.context) });
  if (stored.forwards.value.forwards.length)
    stored.forwards.update(({ forwards }) => ({ forwards: forwards.map(follow) }));
  for (const forward of ended.flatMap((connection) => requestOf(connection) ?? [])) {
    if (renamed(forward.context) === forward.context) continue;
    api.startForward(follow(forward)).catch((error: unknown) => {
      notices.warn(`The forward from ${forward.localPort} did not start again after the rename: ${messageOf(error)}`);
    });
  }
}
