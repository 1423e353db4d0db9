import { mount, unmount, type Component } from 'svelte';
import type { Emit } from './base.js';
import Frame from './Frame.svelte';
import { styleSheets } from './styles.js';

/** An element that draws one component, with props that it reads from its attributes and properties. */
export abstract class Part extends HTMLElement {
  #root = this.attachShadow({ mode: 'open' });
  #mounted: object | undefined;
  #props = $state.raw<object | string>('');
  #isDue = false;

  /** The component's props, or a sentence that says what has not been set yet. */
  protected abstract read(): object | string;
  protected abstract readonly component: unknown;

  protected emit: Emit = (name, detail) =>
    void this.dispatchEvent(new CustomEvent(name, { detail, bubbles: true, composed: true }));

  /** A property that was set before the element was defined hides its setter. */
  protected adopt(name: keyof this): void {
    if (!Object.hasOwn(this, name)) return;
    const value = this[name];
    Reflect.deleteProperty(this, name);
    this[name] = value;
  }

  /** What is set in one go counts as one change, so that no half of it is ever contacted. */
  protected update(): void {
    if (this.#isDue) return;
    this.#isDue = true;
    queueMicrotask(() => {
      this.#isDue = false;
      if (this.isConnected) this.#show();
      else this.#hide();
    });
  }

  #show() {
    this.#props = this.read();
    if (this.#mounted) return;
    this.#root.adoptedStyleSheets = styleSheets();
    const props = { Inner: this.component as Component<{ emit: Emit }>, emit: this.emit, props: () => this.#props };
    this.#mounted = mount(Frame, { target: this.#root, props });
  }

  #hide() {
    if (this.#mounted) void unmount(this.#mounted);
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

/** One that can span contexts. */
export abstract class SpanningPart extends Part {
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
