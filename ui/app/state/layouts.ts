/** Reads and updates the user's column settings for each kind. */

import { emptyLayout, withColumn } from 'tauri-plugin-kubetend-api/table';
import type { Layout, Place } from './formats.js';
import { kinds } from './kinds.svelte.js';
import { preferences } from './preferences.svelte.js';

export const MAX_LABEL_COLUMNS = 20;

export const defaultLayout = (resource: string): Layout => ({ resource, ...emptyLayout(), customColumns: [] });

const findLayout = (kinds: Layout[], resource: string) =>
  kinds.find((layout) => layout.resource === resource) ?? defaultLayout(resource);

export const layoutOf = (resource: string) => findLayout(preferences.layouts.value.kinds, resource);

export function changeLayout(resource: string, change: (layout: Layout) => Partial<Layout>) {
  preferences.layouts.update(({ kinds }) => {
    const layout = findLayout(kinds, resource);
    return { kinds: [...kinds.filter((other) => other !== layout), { ...layout, ...change(layout) }] };
  });
}

export function changeColumn(resource: string, id: string, change: Partial<Layout['columns'][number]>) {
  changeLayout(resource, withColumn(id, change));
}

/** Whether a table shows the CPU and memory columns. */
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

export function setCustomColumn(resource: string, spec: string, isColumn: boolean) {
  changeLayout(resource, ({ customColumns, columns }) => ({
    customColumns: [...customColumns.filter((other) => other !== spec), ...(isColumn ? [spec] : [])],
    columns: columns.filter(({ id }) => id !== `@custom:${spec}`),
  }));
}

export function setLabelColumn(resource: string, key: string, isColumn: boolean) {
  changeLayout(resource, ({ labels, columns }) => ({
    labels: [...labels.filter((other) => other !== key), ...(isColumn ? [key] : [])],
    columns: columns.filter(({ id }) => id !== `@label:${key}`),
  }));
}
