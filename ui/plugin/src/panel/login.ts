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

const WEEK = 7 * 86_400_000;

export function expiry(
  { expiresAt, login }: ContextInfo,
  now: () => number,
): { text: string; tone: string } | undefined {
  if (expiresAt === null) return;
  const left = expiresAt - now();
  const text = left < 0 ? `expired ${age(-left)} ago` : `expires in ${age(left)}`;
  // An OIDC token is short-lived by design, and is refreshed when it is needed.
  return { text, tone: login === 'oidc' || left > WEEK ? '' : left < 0 ? 'bad' : 'warning' };
}
