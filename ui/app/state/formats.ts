/**
 * The schemas, in version 1, of the preferences that the window stores in the settings file. Names from kubeconfigs and
 * clusters are stored as values, never as keys, so that none collides with a property of `Object.prototype`.
 */

import * as v from 'valibot';

export const VERSION = 1;

const strings = v.array(v.string());
const optionalArray = <Item extends v.GenericSchema>(item: Item) => v.optional(v.array(item), []);
const optionalSize = v.optional(v.pipe(v.number(), v.minValue(0)));

const place = v.object({
  contexts: strings,
  resource: v.string(),
  namespaced: v.boolean(),
  /** Null means each context's default namespace, and an empty list means all namespaces. */
  namespaces: v.nullable(strings),
});

const insight = v.picklist(['overview', 'problems', 'timeline', 'drift', 'helm', 'gitops']);

const arrangement = v.object({
  place,
  /** The insight page that is shown instead of the table. */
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
  /**
   * Whether the CPU and memory columns are shown. By default they are for nodes, and for pods where there are metrics.
   */
  usage: v.optional(v.boolean()),
  labels: optionalArray(v.string()),
  customColumns: optionalArray(v.string()),
  /** The ids of the columns, in order. A column that is not listed stays beside its default neighbour. */
  order: optionalArray(v.string()),
  columns: optionalArray(v.object({ id: v.string(), shown: v.optional(v.boolean()), width: optionalSize })),
});

const view = v.object({ name: v.string(), ...arrangement.entries });
const group = v.object({ name: v.string(), contexts: strings });

const forward = v.object({
  context: v.string(),
  namespace: v.string(),
  target: v.string(),
  port: v.union([v.number(), v.string()]),
  localPort: v.number(),
});

const logSource = v.object({
  context: v.string(),
  namespace: v.nullish(v.string()),
  target: v.nullish(v.string()),
  selector: v.nullish(v.string()),
});
/** One of the dock's own panels, or a log. */
const dockPanel = v.union([v.picklist(['watchers', 'forwards', 'changes']), v.array(logSource)]);

export const FORMATS = {
  appearance: v.looseObject({
    theme: v.fallback(v.picklist(['system', 'light', 'dark']), 'system'),
    density: v.fallback(v.picklist(['comfortable', 'compact']), 'comfortable'),
    /** An IANA name, or empty for the system's zone. */
    timeZone: v.optional(v.string(), ''),
  }),
  /** The shortcuts that the user has changed. Each is known by its default. */
  keys: v.looseObject({ changed: optionalArray(v.object({ from: v.string(), to: v.string() })) }),
  sidebar: v.looseObject({ pinned: optionalArray(v.string()), watchesProblems: v.optional(v.boolean(), false) }),
  dock: v.looseObject({
    panels: optionalArray(dockPanel),
    current: v.optional(v.number(), 0),
    folded: v.optional(v.boolean(), false),
  }),
  forwards: v.looseObject({ forwards: optionalArray(forward) }),
  debug: v.looseObject({ image: v.optional(v.string(), 'busybox:1.37') }),
  tabs: v.looseObject({ tabs: optionalArray(tab), current: v.optional(v.number(), 0) }),
  layouts: v.looseObject({ kinds: optionalArray(layout) }),
  namespaces: v.looseObject({ contexts: optionalArray(v.object({ id: v.string(), namespaces: strings })) }),
  views: v.looseObject({ views: optionalArray(view) }),
  groups: v.looseObject({ groups: optionalArray(group) }),
  /** The ids of the records whose unfinished drains are no longer shown at a start. */
  drains: v.object({ dismissed: v.optional(v.array(v.string()), []) }),
  sizes: v.looseObject({
    zoom: optionalSize,
    sidebar: optionalSize,
    contexts: optionalSize,
    pane: optionalSize,
    dock: optionalSize,
  }),
};

/** What a table lists: one resource, in some contexts and namespaces. */
export type Place = v.InferOutput<typeof place>;
/** A place with its filters and sort order. */
export type Arrangement = v.InferOutput<typeof arrangement>;
export type StoredTab = v.InferOutput<typeof tab>;
/** The user's column settings for one kind. */
export type Layout = v.InferOutput<typeof layout>;
export type StoredDock = v.InferOutput<typeof FORMATS.dock>;
export type SavedView = v.InferOutput<typeof view>;
export type SavedForward = v.InferOutput<typeof forward>;
export type InsightPage = v.InferOutput<typeof insight>;
