/** What the user types, once, before a commit that loses something for good. */

import type { Preview } from 'tauri-plugin-kubetend-api';
import { count } from 'tauri-plugin-kubetend-api/svelte';

const MAX_NAMES = 3;

export interface Confirmation {
  phrase: string;
  /** The objects at risk, to be listed above the field. Empty if the phrase consists of their names. */
  names: string[];
}

/**
 * Up to three different names in one context are typed out, as in `data-0 data-1`.
 * Otherwise the phrase is a count and a place, as in `4 changes in prod`.
 */
export function confirmationOf(previews: Preview[], nameOf: (context: string) => string): Confirmation | undefined {
  const asking = previews.filter(({ confirm }) => confirm);
  const names = [...new Set(asking.flatMap(({ confirm }) => confirm ?? []))];
  const [context, ...others] = new Set(asking.map(({ context }) => context));
  if (context === undefined) return undefined;
  if (!others.length && asking.length <= MAX_NAMES && names.length === asking.length)
    return { phrase: names.join(' '), names: [] };
  const where = others.length ? count(others.length + 1, 'context') : nameOf(context);
  return { phrase: `${count(asking.length, 'change')} in ${where}`, names };
}
