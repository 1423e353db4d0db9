import { flushSync, mount, unmount, type Component } from 'svelte';
import { live } from '../shared/live.svelte.js';
import type { Emit, Link } from './base.js';
import Frame from './Frame.svelte';
import { styleSheets } from './styles.js';

/** An element that draws one component, with props that it reads from its attributes and properties. */
export abstract class Part<Handle = never> extends HTMLElement {
  protected readonly root = this.attachShadow({ mode: 'open' });
  #mounted: object | undefined;
  #props = $state.raw<object | string>('');
  #offers = $state.raw<string[]>([]);
  #handle = $state.raw<Handle>();
  #due: Promise<void> | undefined;

  /** The component's props, or a sentence that says what has not been set yet. */
  protected abstract read(): object | string;
  protected abstract readonly component: unknown;

  protected emit: Emit = (name, detail) =>
    this.dispatchEvent(new CustomEvent(name, { detail, bubbles: true, composed: true, cancelable: true }));

  /** What the component has exposed, while it is drawn. */
  protected get handle(): Handle | undefined {
    return typeof this.#props === 'string' ? undefined : this.#handle;
  }

  /** Its search field, if it has one now. */
  get searchField(): HTMLInputElement | null {
    return this.root.querySelector('input[type="search"]');
  }

  /** Goes to its rows, lines or screen. If it is about to be drawn, it does so then, unless the focus has moved. */
  override focus(options?: FocusOptions): void {
    const find = (css: string) => this.root.querySelector<HTMLElement>(css);
    const enter = () => (find('[tabindex="0"]') ?? find('.page'))?.focus(options);
    if (this.#mounted) return enter();
    const before = document.activeElement;
    void this.#due?.then(() => [before, document.body].includes(document.activeElement) && enter());
  }

  /** A property that was set before the element was defined hides its setter. */
  protected adopt(name: keyof this): void {
    if (!Object.hasOwn(this, name)) return;
    const value = this[name];
    Reflect.deleteProperty(this, name);
    this[name] = value;
  }

  /** What is set in one go counts as one change, so that no half of it is ever contacted. */
  protected update(): void {
    this.#due ??= live.start().then(() => {
      this.#due = undefined;
      if (this.isConnected) this.#show();
      else this.#hide();
    });
  }

  #show() {
    if (!this.#mounted) this.root.adoptedStyleSheets = styleSheets();
    [this.#props, this.#offers] = [this.read(), this.getAttribute('offers')?.split(/\s+/) ?? []];
    if (this.#mounted) return;
    const now = () => ({ props: this.#props, offers: this.#offers });
    const props = {
      Inner: this.component as Component<Link>,
      emit: this.emit,
      expose: (handle: Handle) => (this.#handle = handle),
      get props() {
        return now().props;
      },
      get offers() {
        return now().offers;
      },
    };
    this.#mounted = mount(Frame, { target: this.root, props });
    flushSync();
  }

  #hide() {
    if (this.#mounted) void unmount(this.#mounted);
    this.#mounted = this.#handle = undefined;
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
export abstract class SpanningPart<Handle = never> extends Part<Handle> {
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
