/** How the user has arranged the columns of one kind. */
export interface Layout {
  wide: boolean;
  labels: string[];
  /** Columns as in kubectl's `custom-columns`, such as `NODE:.spec.nodeName`. */
  customColumns?: string[];
  /** Column ids in order. A column that is not listed follows the one that precedes it by default. */
  order: string[];
  columns: { id: string; shown?: boolean; width?: number }[];
}

/** A column's minimum width, in pixels. */
export const MIN_COLUMN_WIDTH = 44;

export const emptyLayout = (): Layout => ({ wide: false, labels: [], order: [], columns: [] });

export const withColumn =
  (id: string, change: Partial<Layout['columns'][number]>) =>
  ({ columns }: Layout) => ({
    columns: [
      ...columns.filter((column) => column.id !== id),
      { id, ...columns.find((column) => column.id === id), ...change },
    ],
  });

/** Returns the column ids, with `id` moved to the position of `target`. */
export function movedTo(columns: { id: string }[], id: string, target: string): string[] {
  const ids = columns.map((column) => column.id);
  return ids.filter((other) => other !== id).toSpliced(ids.indexOf(target), 0, id);
}
