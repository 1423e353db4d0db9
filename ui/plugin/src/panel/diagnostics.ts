import * as api from '../api/index.js';
import { live } from '../shared/live.svelte.js';

/**
 * Builds a report for a bug tracker. The backend never returns a credential, and this function leaves out a login
 * plugin's output, which may hold a one-time code.
 */
export async function diagnostics(logFile?: string): Promise<string> {
  const [list, watchers, history] = await Promise.all([api.listContexts(), api.listWatchers(), api.history()]);
  const report = {
    at: new Date().toISOString(),
    webview: navigator.userAgent,
    logFile,
    sources: list.sources,
    problems: list.problems.slice(0, 50),
    contextCount: list.contexts.length,
    watchedContexts: list.contexts.filter(({ id }) => watchers.some(({ context }) => context === id)),
    watchers: watchers.map((watcher) => ({
      ...watcher,
      login: watcher.login?.command,
      activity: watcher.activity.join(' '),
    })),
    connections: live.tasks,
    logins: live.logins.map(({ contexts, command }) => ({ contexts, command })),
    history: history
      .slice(-200)
      .map(({ at, context, message }) => `${new Date(at).toISOString()} [${context ?? ''}] ${message}`),
  };
  return JSON.stringify(report, null, 2);
}
