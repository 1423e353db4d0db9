/** The browser's own commands, beside the plugin's. */

import { invoke } from '@tauri-apps/api/core';
import type { RowId } from 'tauri-plugin-kubetend-api';
import type { PickPath } from 'tauri-plugin-kubetend-api/panel';
import type { Place } from './formats.js';

interface LaunchState {
  place: Place;
  /** The object that the command line has named. */
  opened: RowId | null;
  /** Whether the command line has named the kind. */
  isTyped: boolean;
  followCurrent: boolean;
  /** Whether the command line has named files in place of kubectl's own. */
  hasOwnFiles: boolean;
  /** The preferences that were asked for. */
  stored: Record<string, unknown>;
  notices: string[];
  logFile: string | null;
  downloads: string | null;
  version: string;
}

export const launchState = (keys: string[]) => invoke<LaunchState>('launch_state', { keys });
export const recall = (key: string) => invoke<unknown>('recall', { key });
export const remember = (key: string, value: unknown) => invoke('remember', { key, value });
export const setTitle = (title: string) => invoke('set_title', { title });
export const setZoom = (factor: number) => invoke('set_zoom', { factor });
export const openForward = (id: string, isTls: boolean) => invoke('open_forward', { id, isTls });

/** The system's file dialog. Its plugin's npm package is not used, because it lags behind the crate's version. */
export const pickPath: PickPath = (purpose) =>
  invoke(`plugin:dialog|${purpose === 'save' ? 'save' : 'open'}`, { options: { directory: purpose === 'folder' } });
