import * as v from 'valibot';
import type { Renamed } from './visit.svelte.js';

export const DraftFormat = v.object({
  contexts: v.array(v.string()),
  namespace: v.string(),
  /** Without it, the text is to be applied. */
  object: v.optional(v.object({ resource: v.string(), name: v.string() })),
  /** The object as it was read. */
  original: v.optional(v.string(), ''),
  text: v.optional(v.string(), ''),
  revealed: v.optional(v.boolean(), false),
  hasHeldSecret: v.optional(v.boolean(), false),
});

type Fields = v.InferOutput<typeof DraftFormat>;

/** The text of an editor in the dock, and where it is to go. */
export class Draft {
  readonly object: Fields['object'];
  contexts: string[];
  namespace: string;
  original: string;
  text: string;
  revealed: boolean;
  /** The backend has found a Secret in the text. Its values may remain after `kind` is edited, so only emptying the text resets this. */
  hasHeldSecret: boolean;
  /** It has come from the journal, and the user has not turned to it yet. */
  isRestored = $state(false);

  constructor(from: v.InferInput<typeof DraftFormat>) {
    const fields = v.parse(DraftFormat, from);
    this.object = fields.object;
    this.contexts = $state.raw(fields.contexts);
    this.namespace = $state(fields.namespace);
    this.original = $state(fields.original);
    this.text = $state(fields.text);
    this.revealed = $state(fields.revealed);
    this.hasHeldSecret = $state(fields.hasHeldSecret);
  }

  get title() {
    return this.object?.name ?? 'Apply';
  }

  get isTouched() {
    return this.text !== this.original;
  }

  /** Such a draft never goes to the journal. */
  get mayHoldSecret() {
    return this.revealed || this.object?.resource === 'secrets' || this.hasHeldSecret;
  }

  setText(text: string) {
    this.text = text;
    if (!text.trim()) this.hasHeldSecret = false;
  }

  rename(renamed: Renamed) {
    this.contexts = this.contexts.map(renamed);
  }

  toJSON(): Fields {
    const { contexts, namespace, object, original, text, revealed, hasHeldSecret } = this;
    return { contexts, namespace, object, original, text, revealed, hasHeldSecret };
  }
}
