/** Reading objects whose schema is unknown: a field may be absent, or of any type. */

export function field(value: unknown, ...path: string[]): unknown {
  return path.reduce(
    (at, key) => (typeof at === 'object' && at ? (at as Record<string, unknown>)[key] : undefined),
    value,
  );
}

export function text(value: unknown, ...path: string[]): string {
  const found = field(value, ...path);
  return ['string', 'number', 'boolean'].includes(typeof found) ? String(found) : '';
}

export function list(value: unknown, ...path: string[]): unknown[] {
  const found = field(value, ...path);
  return Array.isArray(found) ? found : [];
}

/** A map's plain values. */
export function pairs(value: unknown, ...path: string[]): [string, string][] {
  const found = field(value, ...path);
  const entries = typeof found === 'object' && found && !Array.isArray(found) ? Object.entries(found) : [];
  return entries.filter(([, value]) => typeof value !== 'object').map(([key, value]) => [key, String(value)]);
}

export const containersOf = (pod: unknown) =>
  ['containers', 'initContainers', 'ephemeralContainers'].flatMap((key) => list(pod, 'spec', key));
