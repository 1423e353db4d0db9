// Generated from the plugin's commands by `UPDATE_TYPES=1 cargo test --lib generated_types`. Do not edit.

import { call } from './call.js';
import type {
  Change,
  ChangeRecord,
  Checkup,
  CommitRequest,
  ConnectionInfo,
  ContextList,
  Copied,
  CopyRequest,
  DebugPreview,
  DebugRequest,
  Defunct,
  DeletePreview,
  Edit,
  EditRecord,
  ForbiddenActions,
  ForwardRequest,
  Forwarding,
  Found,
  GetRequest,
  HistoryEntry,
  ImportPreview,
  ImportSource,
  ImportedActions,
  Item,
  KindList,
  ListKindsOptions,
  Loan,
  LoanRequest,
  LoginInfo,
  Mark,
  NodeShellPreview,
  NodeShellRequest,
  ObjectDiff,
  ObjectRef,
  PathContent,
  PathRequest,
  Preview,
  Production,
  Restarted,
  Revision,
  Schema,
  Shown,
  Stopped,
  UploadPreview,
  UserActions,
  WatchRequest,
  WatcherInfo,
} from './types.js';

/**
 * Adds an ephemeral container to a pod, and resolves to its name.
 *
 * Permission: `kubetend:debug`
 */
export const addDebugContainer = (request: DebugRequest): Promise<string> =>
  call('add_debug_container', { ...request });

/**
 * Loads and watches a kubeconfig file, or each file of a folder.
 *
 * Permission: `kubetend:sources`
 */
export const addSource = (path: string): Promise<null> =>
  call('add_source', { path });

/**
 * The actions on an object that the user's role forbids, each with the reason.
 *
 * Permission: `kubetend:change`
 */
export const checkChanges = (context: string, object: ObjectRef): Promise<ForbiddenActions> =>
  call('check_changes', { context, object });

/**
 * Connects step by step, and reports which step fails.
 *
 * Permission: `kubetend:default`
 */
export const checkConnection = (context: string): Promise<Checkup> =>
  call('check_connection', { context });

/**
 * Commits a previewed change, at most once. `confirm` is the name that the user typed, if the preview asks for one. A
 * rollout or a drain continues afterwards, and `listChanges` reports its progress.
 *
 * Permission: `kubetend:change`
 */
export const commitChange = (token: string, confirm?: string): Promise<ChangeRecord> =>
  call('commit_change', { token, confirm });

/**
 * Commits several previews as one record, which holds the outcome of each. Rejects only if nothing was sent.
 *
 * Permission: `kubetend:change`
 */
export const commitChanges = (previews: Array<CommitRequest>): Promise<ChangeRecord> =>
  call('commit_changes', { previews });

/**
 * Copies a file or a folder of a container into a local folder. It replaces nothing.
 *
 * Permission: `kubetend:copy`
 */
export const copyFromPod = (request: CopyRequest): Promise<Copied> =>
  call('copy_from_pod', { ...request });

/**
 * Copies a local file or folder into a container. Without `overwrite`, it rejects with `conflict` if the name exists.
 *
 * Permission: `kubetend:copy`
 */
export const copyToPod = (request: CopyRequest): Promise<Copied> =>
  call('copy_to_pod', { ...request });

/**
 * Discards a preview, which frees its copies of the objects.
 *
 * Permission: `kubetend:change`
 */
export const discardChange = (token: string): Promise<null> =>
  call('discard_change', { token });

/**
 * Edits the kubeconfig, completely or not at all.
 *
 * Permission: `kubetend:edit`
 */
export const edit = (edit: Edit): Promise<EditRecord> =>
  call('edit', { edit });

/**
 * Writes a context to a new, self-contained kubeconfig file.
 *
 * Permission: `kubetend:edit`
 */
export const exportContext = (context: string, path: string): Promise<null> =>
  call('export_context', { context, path });

/**
 * The cached objects whose names match `text`, best first, 200 at most. Sends no request.
 *
 * Permission: `kubetend:default`
 */
export const findCached = (text: string, limit?: number): Promise<Array<Found>> =>
  call('find_cached', { text, limit });

/**
 * A local port that is free now: `preferred`, or one near it, or any.
 *
 * Permission: `kubetend:forward`
 */
export const freePort = (preferred?: number): Promise<number> =>
  call('free_port', { preferred });

/**
 * One object from the server, without a Secret's values, or null. Starts no watcher.
 *
 * Permission: `kubetend:default`
 */
export const get = (request: GetRequest): Promise<Item | null> =>
  call('get', { ...request });

/**
 * One item of a watcher's cache, by `namespace/name` or `name`. Sends no request.
 *
 * Permission: `kubetend:default`
 */
export const getCached = (id: string, key: string): Promise<Item | null> =>
  call('get_cached', { id, key });

/**
 * A kind's fields and their descriptions, from the cluster's OpenAPI.
 *
 * Permission: `kubetend:change`
 */
export const getSchema = (context: string, apiVersion: string, kind: string): Promise<Schema> =>
  call('get_schema', { context, apiVersion, kind });

/**
 * The version of the user's `helm`. If there is none, the error says how to get it.
 *
 * Permission: `kubetend:helm`
 */
export const helmVersion = (): Promise<string> =>
  call('helm_version');

/**
 * The last 1,000 entries of the history, oldest first.
 *
 * Permission: `kubetend:default`
 */
export const history = (): Promise<Array<HistoryEntry>> =>
  call('history');

/**
 * Converts the plugins of a k9s `plugins.yaml` into a new file of actions.
 *
 * Permission: `kubetend:local-terminal`
 */
export const importK9sPlugins = (path: string): Promise<ImportedActions> =>
  call('import_k9s_plugins', { path });

/**
 * Lends a context to other programs until the loan is stopped, and resolves to the path of its kubeconfig.
 *
 * Permission: `kubetend:lend`
 */
export const lendContext = (request: LoanRequest): Promise<Loan> =>
  call('lend_context', { ...request });

/**
 * Lists once the items that a watcher of this request would hold. Starts no watcher.
 *
 * Permission: `kubetend:default`
 */
export const list = (request: WatchRequest): Promise<Array<Item>> =>
  call('list', { ...request });

/**
 * The user's own actions, and the mistakes in their files.
 *
 * Permission: `kubetend:local-terminal`
 */
export const listActions = (): Promise<UserActions> =>
  call('list_actions');

/**
 * Everything in a watcher's cache. Sends no request.
 *
 * Permission: `kubetend:default`
 */
export const listCached = (id: string): Promise<Array<Item>> =>
  call('list_cached', { id });

/**
 * What a recorded change did to each object of which the journal has copies.
 *
 * Permission: `kubetend:change`
 */
export const listChangeDiffs = (id: string): Promise<Array<ObjectDiff>> =>
  call('list_change_diffs', { id });

/**
 * The changes in the journal, newest first.
 *
 * Permission: `kubetend:change`
 */
export const listChanges = (): Promise<Array<ChangeRecord>> =>
  call('list_changes');

/**
 * Every connection, of every kind, oldest first.
 *
 * Permission: `kubetend:default`
 */
export const listConnections = (): Promise<Array<ConnectionInfo>> =>
  call('list_connections');

/**
 * The contexts, their sources and their problems. Contacts no cluster.
 *
 * Permission: `kubetend:default`
 */
export const listContexts = (): Promise<ContextList> =>
  call('list_contexts');

/**
 * The contexts that are expired or dangling, judged by the kubeconfig files alone. Contacts no cluster.
 *
 * Permission: `kubetend:default`
 */
export const listDefunct = (): Promise<Array<Defunct>> =>
  call('list_defunct');

/**
 * The edits that have a backup, newest first.
 *
 * Permission: `kubetend:edit`
 */
export const listEdits = (): Promise<Array<EditRecord>> =>
  call('list_edits');

/**
 * The kinds that a cluster serves. Without `refresh`, the result may be cached. With `background`, the call starts no
 * login plugin, and rejects with `loginNeeded` if it needs one.
 *
 * Permission: `kubetend:default`
 */
export const listKinds = (context: string, refresh?: boolean, options?: ListKindsOptions): Promise<KindList> =>
  call('list_kinds', { ...options, context, refresh });

/**
 * Every login plugin that is running.
 *
 * Permission: `kubetend:default`
 */
export const listLogins = (): Promise<Array<LoginInfo>> =>
  call('list_logins');

/**
 * The names of a cluster's namespaces.
 *
 * Permission: `kubetend:default`
 */
export const listNamespaces = (context: string): Promise<Array<string>> =>
  call('list_namespaces', { context });

/**
 * The revisions of a Deployment, a StatefulSet or a DaemonSet, newest first.
 *
 * Permission: `kubetend:change`
 */
export const listRevisions = (context: string, object: ObjectRef): Promise<Array<Revision>> =>
  call('list_revisions', { context, object });

/**
 * Every watcher, oldest first.
 *
 * Permission: `kubetend:default`
 */
export const listWatchers = (): Promise<Array<WatcherInfo>> =>
  call('list_watchers');

/**
 * The names of the commands that this window may call, such as `edit`.
 *
 * Permission: `kubetend:default`
 */
export const permittedCommands = (): Promise<Array<string>> =>
  call('permitted_commands');

/**
 * Runs a change as a server-side dry run. Nothing changes until the preview's token is committed. A change to a Helm
 * release also needs `kubetend:helm`.
 *
 * Permission: `kubetend:change`
 */
export const previewChange = (context: string, change: Change): Promise<Preview> =>
  call('preview_change', { context, change });

/**
 * Adds an ephemeral container as a dry run. Its commit needs `kubetend:change`.
 *
 * Permission: `kubetend:debug`
 */
export const previewDebugContainer = (request: DebugRequest): Promise<DebugPreview> =>
  call('preview_debug_container', { ...request });

/**
 * Previews the deletion of these contexts.
 *
 * Permission: `kubetend:edit`
 */
export const previewDelete = (contexts: Array<string>): Promise<DeletePreview> =>
  call('preview_delete', { contexts });

/**
 * Previews an import.
 *
 * Permission: `kubetend:edit`
 */
export const previewImport = (source: ImportSource): Promise<ImportPreview> =>
  call('preview_import', { source });

/**
 * Creates a node's debug pod as a dry run. Commit the preview, and then call `open_node_shell`.
 *
 * Permission: `kubetend:node-shell`
 */
export const previewNodeShell = (request: NodeShellRequest): Promise<NodeShellPreview> =>
  call('preview_node_shell', { ...request });

/**
 * Says what a copy to a container would add and replace. Since it shows files, it also needs `kubetend:terminal`.
 *
 * Permission: `kubetend:copy`
 */
export const previewUpload = (request: CopyRequest): Promise<UploadPreview> =>
  call('preview_upload', { ...request });

/**
 * Checks whether a context's server answers within 10 s, and resolves to null if it does, even with a refusal. Sends
 * no credentials, and starts no login.
 *
 * Permission: `kubetend:default`
 */
export const probeContext = (context: string): Promise<Defunct | null> =>
  call('probe_context', { context });

/**
 * Reads an object as the manifest of a new one. `reveal` also needs `kubetend:reveal-secrets`.
 *
 * Permission: `kubetend:change`
 */
export const readCopy = (context: string, object: ObjectRef, reveal?: boolean): Promise<Shown> =>
  call('read_copy', { context, object, reveal });

/**
 * Reads an object from the server for editing. `reveal` also needs `kubetend:reveal-secrets`.
 *
 * Permission: `kubetend:change`
 */
export const readObject = (context: string, object: ObjectRef, reveal?: boolean): Promise<Shown> =>
  call('read_object', { context, object, reveal });

/**
 * Lists a folder of a container, or reads the start of a file.
 *
 * Permission: `kubetend:terminal`
 */
export const readPath = (request: PathRequest): Promise<PathContent> =>
  call('read_path', { ...request });

/**
 * Removes a source that `addSource` added.
 *
 * Permission: `kubetend:sources`
 */
export const removeSource = (path: string): Promise<null> =>
  call('remove_source', { path });

/**
 * Restarts every watcher.
 *
 * Permission: `kubetend:default`
 */
export const restartAll = (): Promise<Restarted> =>
  call('restart_all');

/**
 * Restarts a context's watchers, on a new connection.
 *
 * Permission: `kubetend:default`
 */
export const restartContext = (context: string): Promise<Restarted> =>
  call('restart_context', { context });

/**
 * Makes a watcher list again, and lets a login plugin that has failed run once more.
 *
 * Permission: `kubetend:default`
 */
export const restartWatcher = (id: string): Promise<Restarted> =>
  call('restart_watcher', { id });

/**
 * Lifts every manual stop in a context. Streams that were opened with `keepStopped` start again.
 *
 * Permission: `kubetend:default`
 */
export const resumeContext = (context: string): Promise<null> =>
  call('resume_context', { context });

/**
 * A Secret's values. A binary value is given as `base64:…`.
 *
 * Permission: `kubetend:reveal-secrets`
 */
export const revealSecret = (context: string, namespace: string, name: string): Promise<{ [key in string]: string }> =>
  call('reveal_secret', { context, namespace, name });

/**
 * Sets a context's display name. Null or a blank string clears it.
 *
 * Permission: `kubetend:aliases`
 */
export const setAlias = (context: string, alias: string | null): Promise<null> =>
  call('set_alias', { context, alias });

/**
 * Locks a context against changes and new shells, or unlocks it. A production context stays unlocked for 15 minutes.
 *
 * Permission: `kubetend:locks`
 */
export const setLock = (context: string, locked: boolean): Promise<null> =>
  call('set_lock', { context, locked });

/**
 * Sets a context's favourite flag and colour. Turning it red also makes it production.
 *
 * Permission: `kubetend:marks`
 */
export const setMark = (context: string, mark: Mark): Promise<null> =>
  call('set_mark', { context, mark });

/**
 * Sets which part of a context's cluster is production, for all its contexts.
 *
 * Permission: `kubetend:production`
 */
export const setProduction = (context: string, production: Production): Promise<null> =>
  call('set_production', { context, production });

/**
 * A cached object as exact YAML, without a Secret's values. Sends no request.
 *
 * Permission: `kubetend:default`
 */
export const showCached = (id: string, key: string): Promise<Shown | null> =>
  call('show_cached', { id, key });

/**
 * Forwards a loopback port to the target's pods until it is stopped.
 *
 * Permission: `kubetend:forward`
 */
export const startForward = (request: ForwardRequest): Promise<Forwarding> =>
  call('start_forward', { ...request });

/**
 * Starts a watcher, or joins an equal one, and resolves at once. It runs until it is stopped.
 *
 * Permission: `kubetend:default`
 */
export const startWatcher = (request: WatchRequest): Promise<WatcherInfo> =>
  call('start_watcher', { ...request });

/**
 * Stops every connection, one-off read and login.
 *
 * Permission: `kubetend:default`
 */
export const stopAll = (): Promise<Stopped> =>
  call('stop_all');

/**
 * Stops a connection of any kind. An unknown id stops nothing.
 *
 * Permission: `kubetend:default`
 */
export const stopConnection = (id: string): Promise<Stopped> =>
  call('stop_connection', { id });

/**
 * Stops a context's connections, one-off reads and logins.
 *
 * Permission: `kubetend:default`
 */
export const stopContext = (context: string): Promise<Stopped> =>
  call('stop_context', { context });

/**
 * Stops a watcher. Resolves once the server has been told and the cache is freed. An unknown id stops nothing.
 *
 * Permission: `kubetend:default`
 */
export const stopWatcher = (id: string): Promise<Stopped> =>
  call('stop_watcher', { id });

/**
 * Undoes a change, unless that would overwrite a later one. Resolves to the undo's own record.
 *
 * Permission: `kubetend:change`
 */
export const undoChange = (id: string, confirm?: string): Promise<ChangeRecord> =>
  call('undo_change', { id, confirm });

/**
 * Undoes an edit, unless the file has changed since.
 *
 * Permission: `kubetend:edit`
 */
export const undoEdit = (id: string): Promise<EditRecord> =>
  call('undo_edit', { id });
