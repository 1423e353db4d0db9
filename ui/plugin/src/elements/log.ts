import type { LogSource } from '../api/index.js';
import type { TimeRange } from '../shared/time.svelte.js';
import { define } from './base.js';
import LogElement from './LogElement.svelte';
import { MultiContextElement } from './base-element.svelte.js';

/**
 * `<kubetend-log>`: the merged log of a pod, a workload or a selector, over one or more contexts.
 *
 * Attributes: `context`; `namespace` and `target` (`pod/x`, `deployment/x`), or else `selector`; `offers`.
 * Events: `kubetend-status`, `-login`, `-notice` and `-error`.
 */
export class KubetendLog extends MultiContextElement {
  static readonly observedAttributes = ['context', 'namespace', 'target', 'selector', 'offers'];
  protected readonly component: unknown = LogElement;
  #sources: LogSource[] | null = null;
  #range: TimeRange | null = null;

  constructor() {
    super();
    this.adopt('sources');
    this.adopt('range');
  }

  /** The sources to merge. If set, they replace the attributes and `contexts`. */
  get sources(): LogSource[] | null {
    return this.#sources;
  }

  set sources(sources: LogSource[] | null) {
    this.#sources = sources;
    this.update();
  }

  /** If set, only the lines in this range are shown. The others are still kept. */
  get range(): TimeRange | null {
    return this.#range;
  }

  set range(range: TimeRange | null) {
    this.#range = range;
    this.update();
  }

  protected read() {
    const { range } = this;
    if (this.sources) return this.sources.length ? { sources: this.sources, range } : 'No log is chosen.';
    const namespace = this.getAttribute('namespace') || null;
    const target = this.getAttribute('target') || null;
    const selector = this.getAttribute('selector') || null;
    if (!(target ?? selector) || !this.contexts.length) return 'No log is chosen.';
    if (target && selector) return 'A log has a target or a selector, not both.';
    const oneNamespace = namespace === '*' ? null : namespace;
    if (target && !oneNamespace) return 'No namespace is chosen.';
    return { sources: this.contexts.map((context) => ({ context, namespace: oneNamespace, target, selector })), range };
  }
}

declare global {
  interface HTMLElementTagNameMap {
    'kubetend-log': KubetendLog;
  }
}

define('kubetend-log', KubetendLog);
