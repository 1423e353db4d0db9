import { field } from 'tauri-plugin-kubetend-api/svelte';

/** The entries of a map whose values are scalars, as strings. */
export function pairs(value: unknown, ...path: string[]): [string, string][] {
  const found = field(value, ...path);
  const entries = typeof found === 'object' && found && !Array.isArray(found) ? Object.entries(found) : [];
  return entries.filter(([, value]) => typeof value !== 'object').map(([key, value]) => [key, String(value)]);
}
