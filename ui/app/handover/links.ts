/** Writes and reads `kubetend://` links. A link names a place and a time, and nothing to do there. */

import type { Target } from 'tauri-plugin-kubetend-api';
import type { TimeRange } from 'tauri-plugin-kubetend-api/svelte';

const PREFIX = 'kubetend://open?';
const MAX_LINK_LENGTH = 4096;
const LATEST_TIME = Date.UTC(9999, 0);

/** The context is given by its name and its server, since a colleague may call it something else. */
export interface Place extends Target {
  server: string;
  range?: TimeRange;
}

export function linkTo({ range, ...place }: Place): string {
  const query = new URLSearchParams({ ...place, ...(range && { from: `${range.from}`, to: `${range.to}` }) });
  return `${PREFIX}${query}`;
}

/** Returns undefined for anything but a link to one object. */
export function parseLink(text: string): Place | undefined {
  // Windows adds a slash after the host.
  const link = text.trim().replace('open/?', 'open?');
  if (!link.startsWith(PREFIX) || link.length > MAX_LINK_LENGTH) return undefined;
  const query = new URLSearchParams(link.slice(PREFIX.length));
  const [context = '', server = '', resource = '', namespace = '', name = ''] = [
    'context',
    'server',
    'resource',
    'namespace',
    'name',
  ].map((key) => query.get(key) ?? '');
  const from = Number(query.get('from'));
  const to = Number(query.get('to'));
  const hasRange = [from, to].every(Number.isInteger) && from > 0 && from < to && to < LATEST_TIME;
  if (!/^[a-z0-9.-]+$/.test(resource) || !name) return undefined;
  return { context, server, resource, namespace, name, range: hasRange ? { from, to } : undefined };
}
