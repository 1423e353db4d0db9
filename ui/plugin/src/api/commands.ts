import { call } from './call.js';
import type * as T from './types.js';

/** The names of the commands that this window may call, such as `edit`. */
export const permittedCommands = () => call<string[]>('permitted_commands');

/** The contexts, their sources and their problems. Contacts no cluster. */
export const listContexts = () => call<T.ContextList>('list_contexts');
/** Every watcher, oldest first. */
export const listWatchers = () => call<T.WatcherInfo[]>('list_watchers');
/** Every connection, of every kind, oldest first. */
export const listConnections = () => call<T.ConnectionInfo[]>('list_connections');
/** Every login plugin that is running. */
export const listLogins = () => call<T.LoginInfo[]>('list_logins');
/** The last 1,000 entries of the history, oldest first. */
export const history = () => call<T.HistoryEntry[]>('history');

/** Starts a watcher, or joins an equal one, and resolves at once. It runs until it is stopped. */
export const startWatcher = (request: T.WatchRequest) => call<T.WatcherInfo>('start_watcher', request);
/** Stops a watcher. Resolves once the server has been told and the cache is freed. An unknown id stops nothing. */
export const stopWatcher = (id: string) => call<{ stopped: number }>('stop_watcher', { id });
/** Stops a connection of any kind. An unknown id stops nothing. */
export const stopConnection = (id: string) => call<{ stopped: number }>('stop_connection', { id });
/** Stops a context's connections, one-off reads and logins. */
export const stopContext = (context: string) => call<{ stopped: number }>('stop_context', { context });
/** Stops every connection, one-off read and login. */
export const stopAll = () => call<{ stopped: number }>('stop_all');
/** Lifts every manual stop in a context. Streams that were opened with `keepStopped` start again. */
export const resumeContext = (context: string) => call<null>('resume_context', { context });
/** Makes a watcher list again, and lets a login plugin that has failed run once more. */
export const restartWatcher = (id: string) => call<{ restarted: number }>('restart_watcher', { id });
/** Restarts a context's watchers, on a new connection. */
export const restartContext = (context: string) => call<{ restarted: number }>('restart_context', { context });
/** Restarts every watcher. */
export const restartAll = () => call<{ restarted: number }>('restart_all');

/** Everything in a watcher's cache. Sends no request. */
export const listCached = (id: string) => call<T.Item[]>('list_cached', { id });
/** One item of a watcher's cache, by `namespace/name` or `name`. Sends no request. */
export const getCached = (id: string, key: string) => call<T.Item | null>('get_cached', { id, key });
/** One object from the server, without a Secret's values, or null. Starts no watcher. */
export const get = (object: { context: string } & Pick<T.ObjectRef, 'resource' | 'namespace' | 'name'>) =>
  call<T.Item | null>('get', { ...object });
/** Lists once the items that a watcher of this request would hold. Starts no watcher. */
export const list = (request: T.WatchRequest) => call<T.Item[]>('list', { ...request });
/** A cached object as exact YAML, without a Secret's values. Sends no request. */
export const showCached = (id: string, key: string) => call<T.Shown | null>('show_cached', { id, key });
/** The cached objects whose names match `text`, best first, 200 at most. Sends no request. */
export const findCached = (text: string, limit?: number) => call<T.Found[]>('find_cached', { text, limit });
/**
 * The kinds that a cluster serves. Without `refresh`, the result may be cached. With `background`, the call starts no
 * login plugin, and rejects with `loginNeeded` if it needs one.
 */
export const listKinds = (context: string, refresh = false, options: { background?: boolean } = {}) =>
  call<T.KindList>('list_kinds', { context, refresh, background: options.background });
/** The names of a cluster's namespaces. */
export const listNamespaces = (context: string) => call<string[]>('list_namespaces', { context });
/** Connects step by step, and reports which step fails. */
export const checkConnection = (context: string) => call<T.Checkup>('check_connection', { context });
/** The contexts that are expired or dangling, judged by the kubeconfig files alone. Contacts no cluster. */
export const listDefunct = () => call<T.Defunct[]>('list_defunct');
/**
 * Checks whether a context's server answers within 10 s, and resolves to null if it does, even with a refusal. Sends no
 * credentials, and starts no login.
 */
export const probeContext = (context: string) => call<T.Defunct | null>('probe_context', { context });

/** A Secret's values. A binary value is given as `base64:…`. Needs `kubetend:reveal-secrets`. */
export const revealSecret = (context: string, namespace: string, name: string) =>
  call<Record<string, string>>('reveal_secret', { context, namespace, name });

/** Sets a context's favourite flag and colour. Turning it red also makes it production. Needs `kubetend:marks`. */
export const setMark = (context: string, mark: T.Mark) => call<null>('set_mark', { context, mark });
/** Sets which part of a context's cluster is production, for all its contexts. Needs `kubetend:production`. */
export const setProduction = (context: string, production: T.Production) =>
  call<null>('set_production', { context, production });
/** Sets a context's display name. Null or a blank string clears it. Needs `kubetend:aliases`. */
export const setAlias = (context: string, alias: string | null) => call<null>('set_alias', { context, alias });

/** Edits the kubeconfig, completely or not at all. Needs `kubetend:edit`. */
export const edit = (edit: T.Edit) => call<T.EditRecord>('edit', { edit });
/** Undoes an edit, unless the file has changed since. Needs `kubetend:edit`. */
export const undoEdit = (id: string) => call<T.EditRecord>('undo_edit', { id });
/** The edits that have a backup, newest first. Needs `kubetend:edit`. */
export const listEdits = () => call<T.EditRecord[]>('list_edits');
/** Previews the deletion of these contexts. Needs `kubetend:edit`. */
export const previewDelete = (contexts: string[]) => call<T.DeletePreview>('preview_delete', { contexts });
/** Previews an import. Needs `kubetend:edit`. */
export const previewImport = (source: T.ImportSource) => call<T.ImportPreview>('preview_import', { source });
/** Writes a context to a new, self-contained kubeconfig file. Needs `kubetend:edit`. */
export const exportContext = (context: string, path: string) => call<null>('export_context', { context, path });

/** Loads and watches a kubeconfig file, or each file of a folder. Needs `kubetend:sources`. */
export const addSource = (path: string) => call<null>('add_source', { path });
/** Removes a source that `addSource` added. Needs `kubetend:sources`. */
export const removeSource = (path: string) => call<null>('remove_source', { path });

/** Forwards a loopback port to the target's pods until it is stopped. Needs `kubetend:forward`. */
export const startForward = (request: T.ForwardRequest) => call<T.Forwarding>('start_forward', request);
/** A local port that is free now: `preferred`, or one near it, or any. Needs `kubetend:forward`. */
export const freePort = (preferred = 0) => call<number>('free_port', { preferred });

/** Adds an ephemeral container to a pod, and resolves to its name. Needs `kubetend:debug`. */
export const addDebugContainer = (request: T.DebugRequest) => call<string>('add_debug_container', request);
/** Adds an ephemeral container as a dry run. Needs `kubetend:debug`, and the commit needs `kubetend:change`. */
export const previewDebugContainer = (request: T.DebugRequest) =>
  call<T.DebugPreview>('preview_debug_container', request);
/** Copies a file or a folder of a container into a local folder. It replaces nothing. Needs `kubetend:copy`. */
export const copyFromPod = (request: T.CopyRequest) => call<T.Copied>('copy_from_pod', request);
/**
 * Copies a local file or folder into a container. Without `overwrite`, it rejects with `conflict` if the name exists.
 * Needs `kubetend:copy`.
 */
export const copyToPod = (request: T.CopyRequest) => call<T.Copied>('copy_to_pod', request);
