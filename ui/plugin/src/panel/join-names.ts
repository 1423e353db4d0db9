import { number } from '../shared/format.js';

const MAX_NAMES = 12;

/** Joins names as "a, b and c". A long list ends with "and 5 more". */
export function joinNames(names: string[]): string {
  const parts =
    names.length > MAX_NAMES + 1 ? [...names.slice(0, MAX_NAMES), `${number(names.length - MAX_NAMES)} more`] : names;
  return [parts.slice(0, -1).join(', '), ...parts.slice(-1)].filter(Boolean).join(' and ');
}
