import { define } from './base.js';
import { MultiContextElement } from './base-element.svelte.js';
import PickerElement from './PickerElement.svelte';

export type { ElementEvents } from './base.js';
export { MAX_ROWS_WITHOUT_SEARCH, ROW_HEIGHT } from '../shared/picker.js';

/**
 * `<kubetend-context-picker>`: the kubeconfig's contexts. `contexts` holds the choice, which follows a rename and
 * loses a context that is removed.
 *
 * Attributes: `context`, the first choice, and `multiple`. Slots: `above-list` and `over-list`. Part: `list`.
 * Events: `kubetend-choose`, `-change`, `-search` and `-menu`.
 */
export class KubetendContextPicker extends MultiContextElement {
  static readonly observedAttributes = ['context', 'multiple'];
  protected readonly component: unknown = PickerElement;

  protected read() {
    return { chosen: this.contexts, multiple: this.hasAttribute('multiple'), onchange: this.#change };
  }

  #change = (change: (ids: string[]) => string[]) => {
    const previous = JSON.stringify(this.contexts);
    this.contexts = change(this.contexts);
    if (JSON.stringify(this.contexts) !== previous) this.emit('kubetend-change', this.contexts);
  };
}

declare global {
  interface HTMLElementTagNameMap {
    'kubetend-context-picker': KubetendContextPicker;
  }
}

define('kubetend-context-picker', KubetendContextPicker);
