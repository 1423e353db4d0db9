/** The browser's own commands, beside the plugin's. */

import { invoke } from '@tauri-apps/api/core';
import { listen } from '@tauri-apps/api/event';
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

export const listDrafts = () => invoke<unknown[]>('list_drafts');
/** Resolves to the positions of the drafts that were left out, since they may hold a Secret. */
export const saveDrafts = (drafts: unknown[]) => invoke<number[]>('save_drafts', { drafts });

/** The app exits a few seconds after such a request, unless the page calls `postponeQuit`. */
export const onQuitRequest = (handle: () => unknown) => listen('quit-requested', handle);
/** The app exits a second after a signal. */
export const onExitSignal = (handle: () => unknown) => listen('exit-signalled', handle);
export const postponeQuit = () => invoke('postpone_quit');
export const exit = () => invoke('exit');

/** The system's file dialog. Its plugin's npm package is not used, because it lags behind the crate's version. */
export const pickPath: PickPath = (purpose) =>
  invoke(`plugin:dialog|${purpose === 'save' ? 'save' : 'open'}`, { options: { directory: purpose === 'folder' } });
