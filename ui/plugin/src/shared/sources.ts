/** What a log's sources are called. */

import type { LogSource, RowId } from '../api/index.js';

/** The pod, if it is the log of one. */
export function podOf([{ context, namespace, target } = { context: '' }, ...others]: LogSource[]): RowId | undefined {
  return !others.length && namespace && target?.startsWith('pod/')
    ? { context, namespace, name: target.slice(4) }
    : undefined;
}

export function titleOf(sources: LogSource[]): string {
  const names = [...new Set(sources.map(({ target, selector }) => target?.replace(/^pod\//, '') ?? selector))];
  return names.length > 1 ? `${names[0]} +${names.length - 1}` : (names[0] ?? '');
}
