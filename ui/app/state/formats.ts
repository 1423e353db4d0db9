/**
 * Version 1 of what the window stores among the settings' preferences. Names from kubeconfigs and
 * clusters are values, never keys, so that none is mistaken for a property of every object.
 */

import * as v from 'valibot';

export const VERSION = 1;

const texts = v.array(v.string());
const list = <Item extends v.GenericSchema>(item: Item) => v.optional(v.array(item), []);
const length = v.optional(v.pipe(v.number(), v.minValue(0)));

const place = v.object({
  contexts: texts,
  resource: v.string(),
  namespaced: v.boolean(),
  /** Null is each context's own namespace, and an empty list is all namespaces. */
  namespaces: v.nullable(texts),
});

const insight = v.picklist(['problems', 'timeline', 'drift', 'helm']);

const arrangement = v.object({
  place,
  /** The page that stands in place of the table. */
  insight: v.fallback(v.optional(insight), undefined),
  filter: v.optional(v.string(), ''),
  selector: v.optional(v.string(), ''),
  problemsOnly: v.optional(v.boolean(), false),
  sort: v.nullish(v.object({ column: v.string(), descending: v.boolean() }), null),
});

const tab = v.object({
  ...arrangement.entries,
  opened: v.nullish(v.object({ context: v.string(), namespace: v.string(), name: v.string() }), null),
  page: v.optional(v.string(), 'Summary'),
});

const layout = v.object({
  resource: v.string(),
  wide: v.optional(v.boolean(), false),
  /** Absent: for nodes, and for pods where there are metrics. */
  usage: v.optional(v.boolean()),
  labels: list(v.string()),
  /** Columns' ids. One that is not here keeps its natural neighbour. */
  order: list(v.string()),
  columns: list(v.object({ id: v.string(), shown: v.optional(v.boolean()), width: length })),
});

const view = v.object({ name: v.string(), ...arrangement.entries });
const group = v.object({ name: v.string(), contexts: texts });

const forward = v.object({
  context: v.string(),
  namespace: v.string(),
  target: v.string(),
  port: v.union([v.number(), v.string()]),
  localPort: v.number(),
});

export const FORMATS = {
  forwards: v.looseObject({ forwards: list(forward) }),
  debug: v.looseObject({ image: v.optional(v.string(), 'busybox:1.37') }),
  tabs: v.looseObject({ tabs: list(tab), current: v.optional(v.number(), 0) }),
  layouts: v.looseObject({ kinds: list(layout) }),
  namespaces: v.looseObject({ contexts: list(v.object({ id: v.string(), namespaces: texts })) }),
  views: v.looseObject({ views: list(view) }),
  groups: v.looseObject({ groups: list(group) }),
  /** The ids of the records whose unfinished drains are no longer shown at a start. */
  drains: v.object({ dismissed: v.optional(v.array(v.string()), []) }),
  sizes: v.looseObject({ zoom: length, sidebar: length, contexts: length, pane: length, dock: length }),
};

/** What a table shows. */
export type Place = v.InferOutput<typeof place>;
/** A place, and which of its rows are shown in what order. */
export type Arrangement = v.InferOutput<typeof arrangement>;
export type StoredTab = v.InferOutput<typeof tab>;
/** The columns of one kind. */
export type Layout = v.InferOutput<typeof layout>;
export type SavedView = v.InferOutput<typeof view>;
export type SavedForward = v.InferOutput<typeof forward>;
export type InsightPage = v.InferOutput<typeof insight>;
