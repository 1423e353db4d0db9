/** Describes the sources of a log. */

import type { LogSource, RowId } from 'tauri-plugin-kubetend-api';

/** Returns the pod, if the sources consist of exactly one pod. */
export function podOf([source, ...others]: LogSource[]): RowId | undefined {
  if (!source || others.length) return undefined;
  const { context, namespace, target } = source;
  if (!namespace || !target?.startsWith('pod/')) return undefined;
  return { context, namespace, name: target.slice('pod/'.length) };
}

export function titleOf(sources: LogSource[]): string {
  const names = [...new Set(sources.map(({ target, selector }) => target?.replace(/^pod\//, '') ?? selector))];
  return names.length > 1 ? `${names[0]} +${names.length - 1}` : (names[0] ?? '');
}
