import { measureIn } from '../table/measure.js';
import { define } from './base.js';
import { SpanningPart } from './part.svelte.js';
import TableElement from './TableElement.svelte';

/**
 * `<kubetend-table>`: one kind, live, over one or more contexts.
 *
 * Attributes: `resource`, `context`, `namespace` (`*` is all), `filter`, `selector` and `wide`.
 * Events: `kubetend-select`, `kubetend-open`, `kubetend-status` and `kubetend-error`.
 */
export class KubetendTable extends SpanningPart {
  static readonly observedAttributes = ['resource', 'context', 'namespace', 'filter', 'selector', 'wide'];
  protected readonly component: unknown = TableElement;

  protected read() {
    const [resource, namespace] = [this.getAttribute('resource'), this.getAttribute('namespace')];
    if (!this.contexts.length) return 'No context is chosen.';
    if (!resource) return 'No kind is chosen.';
    measureIn(this.shadowRoot ?? this);
    const namespaces = namespace === '*' ? [] : namespace ? [namespace] : null;
    return {
      place: { contexts: this.contexts, resource, namespaced: true, namespaces },
      filter: this.getAttribute('filter') ?? '',
      selector: this.getAttribute('selector') ?? '',
      wide: this.hasAttribute('wide'),
    };
  }
}

declare global {
  interface HTMLElementTagNameMap {
    'kubetend-table': KubetendTable;
  }
}

define('kubetend-table', KubetendTable);
