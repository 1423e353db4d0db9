/** How the user has arranged the columns of one kind. */
export interface Layout {
  wide: boolean;
  labels: string[];
  /** Columns' ids. One that is not here keeps its natural neighbour. */
  order: string[];
  columns: { id: string; shown?: boolean; width?: number }[];
}

/** Where a table's layout is kept. */
export interface LayoutStore {
  readonly value: Layout;
  change(change: (layout: Layout) => Partial<Layout>): void;
}

export const naturalLayout = (): Layout => ({ wide: false, labels: [], order: [], columns: [] });

export const withColumn =
  (id: string, change: Partial<Layout['columns'][number]>) =>
  ({ columns }: Layout) => ({
    columns: [
      ...columns.filter((column) => column.id !== id),
      { id, ...columns.find((column) => column.id === id), ...change },
    ],
  });
