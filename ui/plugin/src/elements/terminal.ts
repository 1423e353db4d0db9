import type { ActionCall, TerminalRequest } from '../api/index.js';
import type { Controls, Process, Target } from '../terminal/controls.js';
import { define } from './base.js';
import { BaseElement } from './base-element.svelte.js';
import TerminalElement from './TerminalElement.svelte';

export type { ElementEvents } from './base.js';

/**
 * `<kubetend-terminal>`: a shell or a command in a container. With `login` it runs a context's login plugin, with
 * `local` the user's own shell, and with `node-shell` a shell in a node's debug pod. Each needs its permission. It
 * disconnects when it leaves the page or its target changes.
 *
 * Other attributes: `context`, `namespace`, `pod`, `container`, `attach` and `offers`. Slots: `title` and `tools`.
 * Events: `kubetend-status`, `-exit`, `-container`, `-debug` and `-error`.
 */
export class KubetendTerminal extends BaseElement<Controls> {
  static readonly observedAttributes = [
    'context',
    'namespace',
    'pod',
    'container',
    'attach',
    'login',
    'local',
    'node-shell',
    'offers',
  ];
  protected readonly component: unknown = TerminalElement;
  #command: string[] | null = null;
  #action: ActionCall | null = null;

  constructor() {
    super();
    this.adopt('command');
    this.adopt('action');
  }

  /** With `local`: one of the user's actions to run instead of their shell. */
  get action(): ActionCall | null {
    return this.#action;
  }

  set action(call: ActionCall | null) {
    this.#action = call;
    this.update();
  }

  /** The command to run instead of a shell. */
  get command(): string[] | null {
    return this.#command;
  }

  set command(words: string[] | null) {
    this.#command = words;
    this.update();
  }

  /** The current target, which reflects a renamed context or another chosen container. Set only for a pod. */
  get request(): TerminalRequest | undefined {
    return this.handle?.request;
  }

  /** Disconnects and connects again on the same screen. An argument replaces both the container and `attach`. */
  async reconnect(process?: Process): Promise<void> {
    await this.handle?.reconnect(process);
  }

  protected read(): { target: Target } | string {
    const context = this.getAttribute('context') || null;
    const namespace = this.getAttribute('namespace') || null;
    const pod = this.getAttribute('pod') || null;
    const container = this.getAttribute('container') || null;
    const isLocal = this.hasAttribute('local');
    if (isLocal || this.hasAttribute('login')) {
      if (!context) return 'No context is chosen.';
      if (isLocal) return { target: { type: 'local', request: { context, namespace, action: this.action } } };
      return { target: { type: 'login', request: { context } } };
    }
    if (!context || !pod) return 'No pod is chosen.';
    if (!namespace) return 'No namespace is chosen.';
    const request = { context, namespace, pod, container, command: this.command, attach: this.hasAttribute('attach') };
    return { target: { type: this.hasAttribute('node-shell') ? 'node' : 'pod', request } };
  }
}

declare global {
  interface HTMLElementTagNameMap {
    'kubetend-terminal': KubetendTerminal;
  }
}

define('kubetend-terminal', KubetendTerminal);
