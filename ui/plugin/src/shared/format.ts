import type { Cell, ConnectionInfo, Lock, Status, StopReason, WatchRequest } from '../api/index.js';

/** A length of time in milliseconds, as kubectl prints an age. */
export function age(length: number): string {
  const s = Math.max(0, Math.floor(length / 1000));
  const [m, h, d] = [Math.floor(s / 60), Math.floor(s / 3600), Math.floor(s / 86_400)];
  const both = (large: string, small: number, unit: string) => (small ? `${large}${small}${unit}` : large);
  if (s < 120) return `${s}s`;
  if (m < 180) return both(`${m}m`, m < 10 ? s % 60 : 0, 's');
  if (h < 48) return both(`${h}h`, h < 8 ? m % 60 : 0, 'm');
  if (d < 730) return both(`${d}d`, d < 8 ? h % 24 : 0, 'h');
  return both(`${Math.floor(d / 365)}y`, d < 8 * 365 ? d % 365 : 0, 'd');
}

export const cellText = (cell: Cell, now: () => number) =>
  typeof cell === 'string' ? cell : cell[0] + age(now() - cell[1]) + cell[2];

export function bytes(size: number): string {
  if (size < 1024) return `${size} B`;
  if (size >= 1 << 30) return `${(size / (1 << 30)).toFixed(1)} GiB`;
  return size < 1 << 20 ? `${Math.round(size / 1024)} KiB` : `${(size / (1 << 20)).toFixed(1)} MiB`;
}

// Intl would load the webview's locale data, which costs time at launch and megabytes for good.
export const number = (value: number) => String(value).replace(/\B(?=(\d{3})+$)/g, ',');

export const count = (amount: number, noun: string) => `${number(amount)} ${noun}${amount === 1 ? '' : 's'}`;

export const timeOfDay = (at: number) => new Date(at).toTimeString().slice(0, 8);

export const messageOf = (error: unknown) =>
  typeof error === 'object' && error && 'message' in error ? String(error.message) : String(error);

/** A state as a word and a tone. */
export function stateOf(status: Pick<Status, 'state' | 'error'> & Partial<Status>): {
  word: string;
  tone: 'good' | 'warning' | 'bad' | 'done';
} {
  if (status.login) return { word: 'Waiting for login', tone: 'warning' };
  if (status.pollInterval) return { word: `Polled every ${age(status.pollInterval)}`, tone: 'good' };
  if (status.state === 'live') return { word: 'Live', tone: 'good' };
  if (status.state === 'blocked' && status.error?.code === 'unknownResource')
    return { word: 'Not served', tone: 'done' };
  if (status.state === 'blocked' && status.error?.code === 'forbidden') return { word: 'Forbidden', tone: 'bad' };
  if (status.state === 'blocked' && status.error?.code === 'terminalNeeded')
    return { word: 'Not logged in', tone: 'warning' };
  if (status.state === 'blocked') return { word: 'Blocked', tone: 'bad' };
  if (status.state === 'retrying') return { word: status.staleSince ? 'Stale' : 'Retrying', tone: 'warning' };
  if (status.state === 'starting')
    return status.staleSince ? { word: 'Stale', tone: 'warning' } : { word: 'Loading', tone: 'done' };
  if (status.renamedTo) return { word: 'Stopped', tone: 'done' };
  const words: Partial<Record<StopReason, string>> = { contextRemoved: 'Removed', finished: 'Ended', cut: 'Cut off' };
  return { word: words[status.stopReason ?? 'user'] ?? 'Stopped', tone: 'done' };
}

/** "terminal on web in shop", "forward from 8080 to…". */
export const connectionName = ({ kind, description }: ConnectionInfo) =>
  kind === 'task' ? description : `${kind} ${description}`;

export function describe(request: WatchRequest): string {
  const what = request.log ? `log of ${request.log.pod}` : request.resource;
  return [what, request.namespace && `in ${request.namespace}`, request.labelSelector, request.fieldSelector]
    .filter(Boolean)
    .join(' ');
}

/** A name that begins a message stays as it is: `deployments.apps "web" is forbidden`. */
export const capitalised = (text: string) => text.replace(/^[a-z](?=[a-z]*:? [^"])/, (first) => first.toUpperCase());

export const unlockLabel = (lock: Lock) => (lock === 'production' ? 'Unlock for 15 minutes' : 'Unlock');
