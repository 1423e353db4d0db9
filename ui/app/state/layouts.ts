/** How the user has arranged each kind's columns. */

import { naturalLayout, withColumn } from 'tauri-plugin-kubetend-api/parts/shared/layout.js';
import type { Layout, Place } from './formats.js';
import { kinds } from './kinds.svelte.js';
import { stored } from './stored.svelte.js';

export const MOST_LABELS = 20;

export const natural = (resource: string): Layout => ({ resource, ...naturalLayout() });

const find = (kinds: Layout[], resource: string) =>
  kinds.find((layout) => layout.resource === resource) ?? natural(resource);

export const layoutOf = (resource: string) => find(stored.layouts.value.kinds, resource);

export function changeLayout(resource: string, change: (layout: Layout) => Partial<Layout>) {
  stored.layouts.update(({ kinds }) => {
    const layout = find(kinds, resource);
    return { kinds: [...kinds.filter((other) => other !== layout), { ...layout, ...change(layout) }] };
  });
}

export function changeColumn(resource: string, id: string, change: Partial<Layout['columns'][number]>) {
  changeLayout(resource, withColumn(id, change));
}

/** Whether a table has the columns of CPU and memory. */
export function showsUsage({ resource, contexts }: Place): boolean {
  const hasMetrics = resource === 'pods' && contexts.some((id) => kinds.serves(id, 'pods.metrics.k8s.io'));
  return layoutOf(resource).usage ?? (resource === 'nodes' || hasMetrics);
}

export function toggleUsage(place: Place) {
  const usage = !showsUsage(place);
  changeLayout(place.resource, () => ({ usage }));
}

export function toggleWide(resource: string) {
  const wide = !layoutOf(resource).wide;
  changeLayout(resource, () => ({ wide }));
}

export function setLabel(resource: string, key: string, isColumn: boolean) {
  changeLayout(resource, ({ labels, columns }) => ({
    labels: [...labels.filter((other) => other !== key), ...(isColumn ? [key] : [])],
    columns: columns.filter(({ id }) => id !== `@label:${key}`),
  }));
}
