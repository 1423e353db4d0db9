import type { Cell, ConnectionInfo, Lock, Status, StopReason, WatchRequest } from 'tauri-plugin-kubetend-api';

/** Formats a duration in milliseconds as kubectl prints an age. */
export function age(milliseconds: number): string {
  const seconds = Math.max(0, Math.floor(milliseconds / 1000));
  const minutes = Math.floor(seconds / 60);
  const hours = Math.floor(seconds / 3600);
  const days = Math.floor(seconds / 86_400);
  const twoUnits = (large: string, small: number, unit: string) => (small ? `${large}${small}${unit}` : large);
  if (seconds < 120) return `${seconds}s`;
  if (minutes < 180) return twoUnits(`${minutes}m`, minutes < 10 ? seconds % 60 : 0, 's');
  if (hours < 48) return twoUnits(`${hours}h`, hours < 8 ? minutes % 60 : 0, 'm');
  if (days < 730) return twoUnits(`${days}d`, days < 8 ? hours % 24 : 0, 'h');
  return twoUnits(`${Math.floor(days / 365)}y`, days < 8 * 365 ? days % 365 : 0, 'd');
}

/** A cell is either plain text, or a timestamp that is shown as an age between two texts. */
export function cellText(cell: Cell, now: () => number): string {
  if (typeof cell === 'string') return cell;
  const [prefix, timestamp, suffix] = cell;
  return prefix + age(now() - timestamp) + suffix;
}

export function bytes(size: number): string {
  if (size < 1024) return `${size} B`;
  if (size >= 1 << 30) return `${(size / (1 << 30)).toFixed(1)} GiB`;
  return size < 1 << 20 ? `${Math.round(size / 1024)} KiB` : `${(size / (1 << 20)).toFixed(1)} MiB`;
}

// This avoids Intl, which loads the webview's locale data. That slows the launch and keeps megabytes in memory.
export const number = (value: number) => String(value).replace(/\B(?=(\d{3})+$)/g, ',');

export const count = (amount: number, noun: string) => `${number(amount)} ${noun}${amount === 1 ? '' : 's'}`;

export const messageOf = (error: unknown) =>
  typeof error === 'object' && error && 'message' in error ? String(error.message) : String(error);

/** The label and the colour tone with which a status is shown. */
export function statusLabel(status: Pick<Status, 'state' | 'error'> & Partial<Status>): {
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

/** Names a connection, such as "terminal on web in shop" or "forward from 8080 to…". */
export const connectionName = ({ kind, description }: ConnectionInfo) =>
  kind === 'task' ? description : `${kind} ${description}`;

export function describe(request: WatchRequest): string {
  return [
    request.resource,
    request.namespace && `in ${request.namespace}`,
    request.labelSelector,
    request.fieldSelector,
  ]
    .filter(Boolean)
    .join(' ');
}

export const unlockLabel = (lock: Lock) => (lock === 'production' ? 'Unlock for 15 minutes' : 'Unlock');
