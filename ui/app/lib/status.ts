import type { SourceStatus, Status } from 'tauri-plugin-kubetend-api';

/** Each context's status. A context is live only if all its namespaces are. */
export function statusByContext(sources: Pick<SourceStatus, 'context' | 'status'>[]): Map<string, Status> {
  const statuses = new Map<string, Status>();
  for (const { context, status } of sources) {
    if ((statuses.get(context)?.state ?? 'live') === 'live') statuses.set(context, status);
  }
  return statuses;
}
