import * as v from 'valibot';
import type { ContextIdMapper } from './visit.svelte.js';

export const DraftFormat = v.object({
  contexts: v.array(v.string()),
  /** Each context's id, with the server that it led to when it was chosen for this text. */
  servers: v.optional(v.array(v.tuple([v.string(), v.string()])), []),
  namespace: v.string(),
  /** The object being edited. A draft without one holds manifests to apply. */
  object: v.optional(v.object({ resource: v.string(), name: v.string() })),
  /** The object's text as it was read from the cluster. */
  original: v.optional(v.string(), ''),
  text: v.optional(v.string(), ''),
  revealed: v.optional(v.boolean(), false),
  hasHeldSecret: v.optional(v.boolean(), false),
});

type Fields = v.InferOutput<typeof DraftFormat>;

/** The text of an editor in the dock, and the contexts and namespace that it will be sent to. */
export class Draft {
  readonly object: Fields['object'];
  contexts: string[];
  servers: ReadonlyMap<string, string>;
  namespace: string;
  original: string;
  text: string;
  revealed: boolean;
  /**
   * Whether the backend has found a Secret in the text. The Secret's values may remain after `kind` is edited, so only
   * emptying the text resets this.
   */
  hasHeldSecret: boolean;
  /** Whether the draft was restored from the journal and the user has not selected it since. */
  isRestored = $state(false);

  constructor(from: v.InferInput<typeof DraftFormat>) {
    const fields = v.parse(DraftFormat, from);
    this.object = fields.object;
    this.contexts = $state.raw(fields.contexts);
    this.servers = $state.raw(new Map(fields.servers));
    this.namespace = $state(fields.namespace);
    this.original = $state(fields.original);
    this.text = $state(fields.text);
    this.revealed = $state(fields.revealed);
    this.hasHeldSecret = $state(fields.hasHeldSecret);
  }

  get title() {
    return this.object?.name ?? 'Apply';
  }

  get isDirty() {
    return this.text !== this.original;
  }

  /** A draft that may hold a Secret is never saved to the journal. */
  get mayHoldSecret() {
    return this.revealed || this.object?.resource === 'secrets' || this.hasHeldSecret;
  }

  setText(text: string) {
    this.text = text;
    if (!text.trim()) this.hasHeldSecret = false;
  }

  setServer(context: string, server: string) {
    this.servers = new Map([...this.servers, [context, server]]);
  }

  renameContexts(newIdOf: ContextIdMapper) {
    const servers = [...this.servers].filter(([id]) => this.contexts.includes(id));
    this.servers = new Map(servers.map(([id, server]) => [newIdOf(id), server]));
    this.contexts = this.contexts.map(newIdOf);
  }

  toJSON(): Fields {
    const { contexts, namespace, object, original, text, revealed, hasHeldSecret } = this;
    return { contexts, servers: [...this.servers], namespace, object, original, text, revealed, hasHeldSecret };
  }
}
