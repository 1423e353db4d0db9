import type { LogSource } from '../api/index.js';
import { define } from './base.js';
import LogElement from './LogElement.svelte';
import { SpanningPart } from './part.svelte.js';

/**
 * `<kubetend-log>`: the merged log of a pod, a workload or a selector, over one or more contexts.
 *
 * Attributes: `context`; `namespace` and `target` (`pod/x`, `deployment/x`), or else `selector`; `offers`.
 * Events: `kubetend-status`, `-login`, `-notice` and `-error`.
 */
export class KubetendLog extends SpanningPart {
  static readonly observedAttributes = ['context', 'namespace', 'target', 'selector', 'offers'];
  protected readonly component: unknown = LogElement;
  #sources: LogSource[] | null = null;

  constructor() {
    super();
    this.adopt('sources');
  }

  /** What it merges, in place of the attributes and the contexts. */
  get sources(): LogSource[] | null {
    return this.#sources;
  }

  set sources(sources: LogSource[] | null) {
    this.#sources = sources;
    this.update();
  }

  protected read() {
    if (this.sources) return this.sources.length ? { sources: this.sources } : 'No log is chosen.';
    const [namespace, target, selector] = ['namespace', 'target', 'selector'].map(
      (name) => this.getAttribute(name) || null,
    );
    if (!(target ?? selector) || !this.contexts.length) return 'No log is chosen.';
    if (target && selector) return 'A log has a target or a selector, not both.';
    const where = namespace === '*' ? null : namespace;
    if (target && !where) return 'No namespace is chosen.';
    return { sources: this.contexts.map((context) => ({ context, namespace: where, target, selector })) };
  }
}

declare global {
  interface HTMLElementTagNameMap {
    'kubetend-log': KubetendLog;
  }
}

define('kubetend-log', KubetendLog);
