import type { ContextInfo, LoginMethod } from '../api/index.js';
import { age } from '../shared/format.js';

export const LOGIN_NAMES: Record<LoginMethod, string> = {
  none: 'No credentials',
  token: 'Token',
  certificate: 'Client certificate',
  password: 'Password',
  oidc: 'OIDC',
  exec: 'Exec plugin',
};

const WEEK_MS = 7 * 86_400_000;

/** Describes when a context's credential expires, if that is known. */
export function expiry(
  { expiresAt, login }: ContextInfo,
  now: () => number,
): { text: string; tone: string } | undefined {
  if (expiresAt === null) return;
  const remaining = expiresAt - now();
  const text = remaining < 0 ? `expired ${age(-remaining)} ago` : `expires in ${age(remaining)}`;
  // An OIDC token is short-lived by design, and is refreshed when it is needed.
  if (login === 'oidc' || remaining > WEEK_MS) return { text, tone: '' };
  return { text, tone: remaining < 0 ? 'bad' : 'warning' };
}
