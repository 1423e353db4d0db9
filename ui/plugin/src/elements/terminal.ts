import type { TerminalRequest } from '../api/index.js';
import type { Controls, Process } from '../terminal/controls.js';
import { define } from './base.js';
import { Part } from './part.svelte.js';
import TerminalElement from './TerminalElement.svelte';

export type { ElementEvents } from './base.js';

/**
 * `<kubetend-terminal>`: a shell or a command in a container, or with `login` a context's login plugin. It needs
 * `kubetend:terminal` or `kubetend:login`, and hangs up when it leaves the page or is pointed elsewhere.
 *
 * Attributes: `context`, `namespace`, `pod`, `container`, `attach`, `login` and `offers`. Slots: `title` and `tools`.
 * Events: `kubetend-status`, `-exit`, `-container`, `-debug` and `-error`.
 */
export class KubetendTerminal extends Part<Controls> {
  static readonly observedAttributes = ['context', 'namespace', 'pod', 'container', 'attach', 'login', 'offers'];
  protected readonly component: unknown = TerminalElement;
  #command: string[] | null = null;

  constructor() {
    super();
    this.adopt('command');
  }

  /** What to run in place of a shell. */
  get command(): string[] | null {
    return this.#command;
  }

  set command(words: string[] | null) {
    this.#command = words;
    this.update();
  }

  /** Where it is now, after a rename or the choice of another container. A login has none. */
  get request(): TerminalRequest | undefined {
    return this.handle?.request;
  }

  /** Hangs up and begins again on the same screen, with the same process unless you name another. */
  async reconnect(process?: Process): Promise<void> {
    await this.handle?.reconnect(process);
  }

  protected read() {
    const [context, namespace, pod, container] = KubetendTerminal.observedAttributes.map(
      (name) => this.getAttribute(name) || null,
    );
    if (this.hasAttribute('login')) return context ? { request: { context } } : 'No context is chosen.';
    if (!context || !pod) return 'No pod is chosen.';
    if (!namespace) return 'No namespace is chosen.';
    return {
      request: { context, namespace, pod, container, command: this.command, attach: this.hasAttribute('attach') },
    };
  }
}

declare global {
  interface HTMLElementTagNameMap {
    'kubetend-terminal': KubetendTerminal;
  }
}

define('kubetend-terminal', KubetendTerminal);
