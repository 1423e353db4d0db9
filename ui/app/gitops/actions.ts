/** Opens the change dialog for one GitOps object, outside a table. */

import type { Target } from 'tauri-plugin-kubetend-api';
import { shell } from '../state/shell.svelte.js';

export const VERBS = { sync: 'Sync', refresh: 'Refresh', suspend: 'Suspend', resume: 'Resume', pauseOwners: 'Pause' };
export type GitOpsAction = keyof typeof VERBS;

export function requestChange(action: GitOpsAction, { resource, ...row }: Target) {
  shell.openChange({ action, verb: VERBS[action], resource, rows: [row] });
}
