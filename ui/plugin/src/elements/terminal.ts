import type { TerminalRequest } from '../api/index.js';
import type { Controls, Process } from '../terminal/controls.js';
import { define } from './base.js';
import { BaseElement } from './base-element.svelte.js';
import TerminalElement from './TerminalElement.svelte';

export type { ElementEvents } from './base.js';

/**
 * `<kubetend-terminal>`: a shell or a command in a container, or with `login` a context's login plugin. It needs
 * `kubetend:terminal` or `kubetend:login`, and disconnects when it leaves the page or its target changes.
 *
 * Attributes: `context`, `namespace`, `pod`, `container`, `attach`, `login` and `offers`. Slots: `title` and `tools`.
 * Events: `kubetend-status`, `-exit`, `-container`, `-debug` and `-error`.
 */
export class KubetendTerminal extends BaseElement<Controls> {
  static readonly observedAttributes = ['context', 'namespace', 'pod', 'container', 'attach', 'login', 'offers'];
  protected readonly component: unknown = TerminalElement;
  #command: string[] | null = null;

  constructor() {
    super();
    this.adopt('command');
  }

  /** The command to run instead of a shell. */
  get command(): string[] | null {
    return this.#command;
  }

  set command(words: string[] | null) {
    this.#command = words;
    this.update();
  }

  /** The current target, which reflects a renamed context or another chosen container. Undefined for a login. */
  get request(): TerminalRequest | undefined {
    return this.handle?.request;
  }

  /** Disconnects and connects again on the same screen. An argument replaces both the container and `attach`. */
  async reconnect(process?: Process): Promise<void> {
    await this.handle?.reconnect(process);
  }

  protected read() {
    const context = this.getAttribute('context') || null;
    const namespace = this.getAttribute('namespace') || null;
    const pod = this.getAttribute('pod') || null;
    const container = this.getAttribute('container') || null;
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
