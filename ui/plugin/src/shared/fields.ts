/** Reads fields of objects whose schema is unknown: a field may be absent, or of any type. */

export function field(value: unknown, ...path: string[]): unknown {
  return path.reduce(
    (parent, key) => (typeof parent === 'object' && parent ? (parent as Record<string, unknown>)[key] : undefined),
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

export const containersOf = (pod: unknown) =>
  ['containers', 'initContainers', 'ephemeralContainers'].flatMap((key) => list(pod, 'spec', key));

export const containerNames = (pod: unknown) => containersOf(pod).map((container) => text(container, 'name'));

/** The container that kubectl would choose. */
export function defaultContainer(pod: unknown): string | undefined {
  const names = containerNames(pod);
  const annotated = text(pod, 'metadata', 'annotations', 'kubectl.kubernetes.io/default-container');
  return names.includes(annotated) ? annotated : names[0];
}

/** The init container at which a pod is stuck. A sidecar that has started does not block the pod. */
export function unfinishedInit(pod: unknown): string | undefined {
  const isDone = (status: unknown) => field(status, 'ready') || text(status, 'state', 'terminated', 'exitCode') === '0';
  const stuck = list(pod, 'status', 'initContainerStatuses').find((status) => !isDone(status));
  if (text(pod, 'status', 'phase') === 'Running') return undefined;
  return text(stuck, 'name') || undefined;
}
