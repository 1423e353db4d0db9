import { shell } from '../state/shell.svelte.js';
import { parseRefusal } from './refusal.js';

/** Opens the access dialog for the request that a "Forbidden" message names. */
export function explainForbidden(context: string, message: string) {
  const refusal = parseRefusal(message);
  if (refusal) shell.openAccess({ context, ...refusal });
}
