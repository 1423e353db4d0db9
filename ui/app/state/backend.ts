/** Wraps the Tauri commands and events of the app itself. The npm package wraps those of the plugin. */

import { invoke } from '@tauri-apps/api/core';
import { listen } from '@tauri-apps/api/event';
import type { RowId } from 'tauri-plugin-kubetend-api';
import type { PickPath } from 'tauri-plugin-kubetend-api/panel';
import type { Place } from './formats.js';

interface LaunchState {
  place: Place;
  /** The object that was named on the command line. */
  opened: RowId | null;
  /** Whether to show the overview in place of the table, because no view is saved or named. */
  isOverview: boolean;
  /** The `kubetend://` link that was given on the command line. */
  link: string | null;
  /** Whether the kind was named on the command line. */
  isKindFromCli: boolean;
  followCurrent: boolean;
  /** Whether the command line named kubeconfig files to use instead of kubectl's defaults. */
  hasKubeconfigFlag: boolean;
  /** The stored values of the requested preference keys. */
  stored: Record<string, unknown>;
  notices: string[];
  logFile: string | null;
  downloads: string | null;
  version: string;
}

export const launchState = (keys: string[]) => invoke<LaunchState>('launch_state', { keys });
export const readPreference = (key: string) => invoke<unknown>('read_preference', { key });
export const writePreference = (key: string, value: unknown) => invoke('write_preference', { key, value });
export const setTitle = (title: string) => invoke('set_title', { title });
export const setZoom = (factor: number) => invoke('set_zoom', { factor });
export const openForward = (id: string, isTls: boolean) => invoke('open_forward', { id, isTls });

export const readManifests = (folder: string) => invoke<string>('read_manifests', { folder });
export const hideSecretValues = (context: string, namespace: string, texts: string[]) =>
  invoke<string[]>('hide_secret_values', { context, namespace, texts });
/** Resolves to the new file's path. */
export const saveHandover = (markdown: string) => invoke<string>('save_handover', { markdown });
/** Only macOS sends a link to the running app. */
export const onLinkOpened = (handle: (link: string) => unknown) =>
  listen<string>('link-opened', ({ payload }) => handle(payload));

export const listDrafts = () => invoke<unknown[]>('list_drafts');
/** Resolves to the indexes of the drafts that the backend did not save, because they may hold a Secret. */
export const saveDrafts = (drafts: unknown[]) => invoke<number[]>('save_drafts', { drafts });

/** The app exits a few seconds after such a request, unless the page calls `postponeQuit`. */
export const onQuitRequest = (handle: () => unknown) => listen('quit-requested', handle);
/** The app exits a second after a signal. */
export const onExitSignal = (handle: () => unknown) => listen('exit-signalled', handle);
export const postponeQuit = () => invoke('postpone_quit');
export const exit = () => invoke('exit');

/**
 * Opens the system's file dialog. It invokes the dialog plugin directly, because that plugin's npm package lags behind
 * its crate.
 */
export const pickPath: PickPath = (purpose) =>
  invoke(`plugin:dialog|${purpose === 'save' ? 'save' : 'open'}`, { options: { directory: purpose === 'folder' } });
