import type { ErrorCode, InsightSource } from 'tauri-plugin-kubetend-api';
import { isOnlySourceStopped } from 'tauri-plugin-kubetend-api/svelte';

const KIND_ERROR_CODES: ErrorCode[] = ['forbidden', 'unknownResource', 'notFound', 'server', 'limitExceeded'];

/** Whether the source's error affects only its own kind, so that the rest of its context is still live. */
export const hasKindError = ({ status: { error, staleSince } }: Pick<InsightSource, 'status'>) =>
  !staleSince && !!error && KIND_ERROR_CODES.includes(error.code);

/**
 * Picks the sources that determine each context's status in the toolbar. A source that was stopped alone is left out.
 * So is one with an error of its own kind, unless its context has only such sources.
 */
export function contextStatusSources(all: InsightSource[]): InsightSource[] {
  const sources = all.filter((source) => !isOnlySourceStopped(source, all));
  const hasOnlyKindErrors = (context: string) =>
    sources.every((source) => source.context !== context || hasKindError(source));
  return sources.filter((source) => !hasKindError(source) || hasOnlyKindErrors(source.context));
}
