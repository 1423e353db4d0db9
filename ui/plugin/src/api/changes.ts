/** Commands that change a cluster. All except `setLock` need `kubetend:change`. */

import { call } from './call.js';
import type * as T from './types.js';

/** Runs a change as a server-side dry run. Nothing changes until the preview's token is committed. */
export const previewChange = (context: string, change: T.Change) =>
  call<T.Preview>('preview_change', { context, change });
/**
 * Commits a previewed change, at most once. `confirm` is the name that the user typed, if the preview asks for one. A
 * rollout or a drain continues afterwards, and `listChanges` reports its progress.
 */
export const commitChange = (token: string, confirm?: string) =>
  call<T.ChangeRecord>('commit_change', { token, confirm });
/** Commits several previews as one record, which holds the outcome of each. Rejects only if nothing was sent. */
export const commitChanges = (previews: T.CommitRequest[]) => call<T.ChangeRecord>('commit_changes', { previews });
/** Discards a preview, which frees its copies of the objects. */
export const discardChange = (token: string) => call<null>('discard_change', { token });
/** Undoes a change, unless that would overwrite a later one. Resolves to the undo's own record. */
export const undoChange = (id: string, confirm?: string) => call<T.ChangeRecord>('undo_change', { id, confirm });
/** The changes in the journal, newest first. */
export const listChanges = () => call<T.ChangeRecord[]>('list_changes');

/** Reads an object from the server for editing. `reveal` also needs `kubetend:reveal-secrets`. */
export const readObject = (context: string, object: T.ObjectRef, reveal = false) =>
  call<T.Shown>('read_object', { context, object, reveal });
/** The revisions of a Deployment, a StatefulSet or a DaemonSet, newest first. */
export const listRevisions = (context: string, object: T.ObjectRef) =>
  call<T.Revision[]>('list_revisions', { context, object });
/** The actions on an object that the user's role forbids, each with the reason. */
export const checkChanges = (context: string, object: T.ObjectRef) =>
  call<Partial<Record<T.Change['action'] | 'history', string>>>('check_changes', { context, object });
/** A kind's fields and their descriptions, from the cluster's OpenAPI. */
export const getSchema = (context: string, apiVersion: string, kind: string) =>
  call<T.Schema>('get_schema', { context, apiVersion, kind });

/**
 * Locks a context against changes and new shells, or unlocks it. A production context stays unlocked for 15 minutes.
 * Needs `kubetend:locks`.
 */
export const setLock = (context: string, locked: boolean) => call<null>('set_lock', { context, locked });
