import type { ErrorCode, InsightSource } from 'tauri-plugin-kubetend-api';
import { isStoppedAlone } from 'tauri-plugin-kubetend-api/parts/shared/states.js';

const OF_A_KIND: ErrorCode[] = ['forbidden', 'unknownResource', 'notFound', 'server', 'limitExceeded'];

/** Whether its trouble leaves the rest of its context live. */
export const isAboutOneKind = ({ status: { error, staleSince } }: InsightSource) =>
  !staleSince && !!error && OF_A_KIND.includes(error.code);

/** Those that speak for their contexts. One that only has refusals is spoken for by those. */
export function leading(all: InsightSource[]): InsightSource[] {
  const sources = all.filter((it) => !isStoppedAlone(it, all));
  return sources.filter(
    (it) => !isAboutOneKind(it) || sources.every((other) => other.context !== it.context || isAboutOneKind(other)),
  );
}

export const toneOfRelease = (status: string) =>
  status === 'deployed' ? 'good' : status === 'failed' ? 'bad' : status.includes('ing') ? 'warning' : 'done';
