import { flushSync, mount, unmount, type Component } from 'svelte';
import { live } from '../shared/live.svelte.js';
import type { Emit, ElementProps } from './base.js';
import ElementRoot from './ElementRoot.svelte';
import { styleSheets } from './styles.js';

/** A custom element that mounts one Svelte component, with props read from its attributes and properties. */
export abstract class BaseElement<Handle = never> extends HTMLElement {
  protected readonly root = this.attachShadow({ mode: 'open' });
  #mounted: object | undefined;
  #props = $state.raw<object | string>('');
  #offers = $state.raw<string[]>([]);
  #handle = $state.raw<Handle>();
  #pendingUpdate: Promise<void> | undefined;

  /** Returns the component's props, or a message that says which attribute or property is missing. */
  protected abstract read(): object | string;
  protected abstract readonly component: unknown;

  protected emit: Emit = (name, detail) =>
    this.dispatchEvent(new CustomEvent(name, { detail, bubbles: true, composed: true, cancelable: true }));

  /** The object that the component passed to `expose`, while the component is mounted. */
  protected get handle(): Handle | undefined {
    return typeof this.#props === 'string' ? undefined : this.#handle;
  }

  /** The element's search field, if it currently shows one. */
  get searchField(): HTMLInputElement | null {
    return this.root.querySelector('input[type="search"]');
  }

  /**
   * Focuses the element's rows, lines or screen. If the element is about to mount, it takes the focus after mounting,
   * unless the focus has moved meanwhile.
   */
  override focus(options?: FocusOptions): void {
    const find = (selector: string) => this.root.querySelector<HTMLElement>(selector);
    const focusContent = () => (find('[tabindex="0"]') ?? find('.page'))?.focus(options);
    if (this.#mounted) return focusContent();
    const focusedBefore = document.activeElement;
    void this.#pendingUpdate?.then(() => {
      const isFocusUnmoved = [focusedBefore, document.body].includes(document.activeElement);
      if (isFocusUnmoved) focusContent();
    });
  }

  /** A property that was set before the element was defined shadows its setter. This passes the value to the setter. */
  protected adopt(name: keyof this): void {
    if (!Object.hasOwn(this, name)) return;
    const value = this[name];
    Reflect.deleteProperty(this, name);
    this[name] = value;
  }

  /**
   * Schedules a render. Changes that are made together are batched, so the element never connects with only some of
   * them applied.
   */
  protected update(): void {
    this.#pendingUpdate ??= live.start().then(() => {
      this.#pendingUpdate = undefined;
      if (this.isConnected) this.#render();
      else this.#unmount();
    });
  }

  #render() {
    if (!this.#mounted) this.root.adoptedStyleSheets = styleSheets();
    this.#props = this.read();
    this.#offers = this.getAttribute('offers')?.split(/\s+/) ?? [];
    if (this.#mounted) return;
    const current = () => ({ props: this.#props, offers: this.#offers });
    const props = {
      Content: this.component as Component<ElementProps>,
      emit: this.emit,
      expose: (handle: Handle) => (this.#handle = handle),
      get props() {
        return current().props;
      },
      get offers() {
        return current().offers;
      },
    };
    this.#mounted = mount(ElementRoot, { target: this.root, props });
    flushSync();
  }

  #unmount() {
    if (this.#mounted) void unmount(this.#mounted);
    this.#handle = undefined;
    this.#mounted = undefined;
  }

  connectedCallback(): void {
    this.update();
  }

  disconnectedCallback(): void {
    this.update();
  }

  attributeChangedCallback(): void {
    this.update();
  }
}

/** An element that can show several contexts at once. */
export abstract class MultiContextElement<Handle = never> extends BaseElement<Handle> {
  #contexts: string[] | undefined;

  constructor() {
    super();
    this.adopt('contexts');
  }

  /** The contexts' ids. Until it is set, the attribute `context` names the only one. */
  get contexts(): string[] {
    const only = this.getAttribute('context');
    return [...(this.#contexts ?? (only ? [only] : []))];
  }

  set contexts(ids: string[]) {
    this.#contexts = [...new Set([ids].flat())];
    this.update();
  }
}
