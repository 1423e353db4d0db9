import { define } from './base.js';
import { Part } from './part.svelte.js';
import TerminalElement from './TerminalElement.svelte';

/**
 * `<kubetend-terminal>`: a shell or a command in a container. It needs `kubetend:terminal`, and hangs up when it
 * leaves the page or is pointed elsewhere.
 *
 * Attributes: `context`, `namespace`, `pod`, `container` and `attach`.
 * Events: `kubetend-status`, `kubetend-exit` and `kubetend-error`.
 */
export class KubetendTerminal extends Part {
  static readonly observedAttributes = ['context', 'namespace', 'pod', 'container', 'attach'];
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

  protected read() {
    const [context, namespace, pod, container] = KubetendTerminal.observedAttributes.map(
      (name) => this.getAttribute(name) || null,
    );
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
