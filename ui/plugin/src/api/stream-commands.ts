// Generated from the plugin's commands by `UPDATE_TYPES=1 cargo test --lib generated_types`. Do not edit.

import { call } from './call.js';
import type {
  LocalTerminalRequest,
  LogQuery,
  LogRequest,
  Question,
  Row,
  RowSelection,
  SavedLog,
  StreamUpdate,
  TerminalInput,
  TerminalRequest,
  TerminalSize,
  UsageRequest,
  ViewQuery,
  ViewSource,
  WatchRequest,
} from './types.js';

/**
 * Keeps the answer to a question live. The contexts in `stopped` are not contacted until they are resumed.
 *
 * Permission: `kubetend:insight`
 */
export const openInsight = (id: string, question: Question, stopped?: Array<string>, name?: string, keepStopped?: boolean): Promise<void> =>
  call('open_insight', { id, question, stopped, name, keepStopped });

/**
 * Runs the user's shell, or one of their actions, on this computer with a loan of the context.
 *
 * Permission: `kubetend:local-terminal`
 */
export const openLocalTerminal = (id: string, request: LocalTerminalRequest): Promise<void> =>
  call('open_local_terminal', { ...request, id });

/**
 * Runs a context's login plugin once on a terminal.
 *
 * Permission: `kubetend:login`
 */
export const openLogin = (id: string, context: string, size?: TerminalSize): Promise<void> =>
  call('open_login', { id, context, size });

/**
 * Opens one log over pods, workloads and selectors.
 *
 * Permission: `kubetend:default`
 */
export const openLogs = (id: string, request: LogRequest, query?: Partial<LogQuery>, keepStopped?: boolean): Promise<void> =>
  call('open_logs', { ...request, id, query, keepStopped });

/**
 * Opens a root shell on a node, through the pod of a committed `preview_node_shell`. The pod ends with the shell.
 *
 * Permission: `kubetend:node-shell`
 */
export const openNodeShell = (id: string, context: string, namespace: string, pod: string, size?: TerminalSize): Promise<void> =>
  call('open_node_shell', { id, context, namespace, pod, size });

/**
 * Opens a shell, runs a command or attaches to a container.
 *
 * Permission: `kubetend:terminal`
 */
export const openTerminal = (id: string, request: TerminalRequest): Promise<void> =>
  call('open_terminal', { ...request, id });

/**
 * Keeps an object's usage charts live, from its cluster's Prometheus.
 *
 * Permission: `kubetend:prometheus`
 */
export const openUsage = (id: string, request: UsageRequest, keepStopped?: boolean): Promise<void> =>
  call('open_usage', { id, request, keepStopped });

/**
 * Opens one table over several contexts and namespaces.
 *
 * Permission: `kubetend:default`
 */
export const openView = (id: string, resource: string, sources: Array<ViewSource>, query?: Partial<ViewQuery>, name?: string, keepStopped?: boolean): Promise<void> =>
  call('open_view', { id, resource, sources, query, name, keepStopped });

/**
 * Waits for a stream's next update, and renews its lease. Resolves to null after 10 s without one.
 *
 * Permission: `kubetend:default`, `kubetend:terminal`, `kubetend:login`, `kubetend:insight`, `kubetend:prometheus`, `kubetend:local-terminal`, `kubetend:node-shell`
 */
export const poll = (id: string): Promise<StreamUpdate | null> =>
  call('poll', { id });

/**
 * Replaces a log's filter and window.
 *
 * Permission: `kubetend:default`
 */
export const queryLogs = (id: string, query: Partial<LogQuery>): Promise<void> =>
  call('query_logs', { id, query });

/**
 * Replaces a view's filter, order and window.
 *
 * Permission: `kubetend:default`
 */
export const queryView = (id: string, query: Partial<ViewQuery>): Promise<void> =>
  call('query_view', { id, query });

/**
 * Reads up to 10,000 rows of a view, in or outside its window.
 *
 * Permission: `kubetend:default`
 */
export const readView = (id: string, rows: RowSelection): Promise<Array<Row>> =>
  call('read_view', { id, rows });

/**
 * Moves a log's sources of a renamed context to its new id.
 *
 * Permission: `kubetend:default`
 */
export const renameLogs = (id: string, from: string, to: string): Promise<void> =>
  call('rename_logs', { id, from, to });

/**
 * Tells a terminal's process how large its screen is.
 *
 * Permission: `kubetend:terminal`, `kubetend:login`, `kubetend:local-terminal`, `kubetend:node-shell`
 */
export const resizeTerminal = (id: string, size: TerminalSize): Promise<void> =>
  call('resize_terminal', { id, size });

/**
 * Restarts what has stopped in a stream, for one context or for all.
 *
 * Permission: `kubetend:default`, `kubetend:insight`, `kubetend:prometheus`
 */
export const resumeView = (id: string, context?: string): Promise<void> =>
  call('resume_view', { id, context });

/**
 * Writes the complete logs to a new file in the downloads folder, or else in the home folder.
 *
 * Permission: `kubetend:save-logs`
 */
export const saveLogs = (id: string, name: string, timestamps?: boolean): Promise<SavedLog> =>
  call('save_logs', { id, name, timestamps });

/**
 * Starts or joins a watcher, and subscribes to its items.
 *
 * Permission: `kubetend:default`
 */
export const subscribe = (id: string, request: WatchRequest, name?: string, keepStopped?: boolean): Promise<void> =>
  call('subscribe', { id, request, name, keepStopped });

/**
 * Ends a stream. An unknown id ends nothing.
 *
 * Permission: `kubetend:default`, `kubetend:terminal`, `kubetend:login`, `kubetend:insight`, `kubetend:prometheus`, `kubetend:local-terminal`, `kubetend:node-shell`
 */
export const unsubscribe = (id: string): Promise<void> =>
  call('unsubscribe', { id });

/**
 * Sends input to a terminal's process.
 *
 * Permission: `kubetend:terminal`, `kubetend:login`, `kubetend:local-terminal`, `kubetend:node-shell`
 */
export const writeTerminal = (id: string, data: TerminalInput): Promise<void> =>
  call('write_terminal', { id, data });
