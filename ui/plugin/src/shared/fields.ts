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

export const containerNames = (pod: unknown) => containersOf(pod).map((container) => text(container, 'name'));

/** The one that kubectl would choose. */
export function defaultContainer(pod: unknown): string | undefined {
  const [names, named] = [
    containerNames(pod),
    text(pod, 'metadata', 'annotations', 'kubectl.kubernetes.io/default-container'),
  ];
  return names.includes(named) ? named : names[0];
}

/** The init container that a pod is stuck at. A sidecar that has started holds nothing up. */
export function unfinishedInit(pod: unknown): string | undefined {
  const isDone = (status: unknown) => field(status, 'ready') || text(status, 'state', 'terminated', 'exitCode') === '0';
  const stuck = list(pod, 'status', 'initContainerStatuses').find((status) => !isDone(status));
  return (text(pod, 'status', 'phase') !== 'Running' && text(stuck, 'name')) || undefined;
}
