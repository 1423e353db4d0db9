import { mount, unmount } from 'svelte';
import Panel from '../panel/Panel.svelte';
import layout from '../panel/panel.css?inline';
import theme from '../shared/theme.css?inline';
import { define } from './base.js';

/** Lets the user choose a path: of a file or a folder to read, or of a file to write. Null cancels. */
export type PickPath = (purpose: 'file' | 'folder' | 'save') => Promise<string | null>;

let sheet: CSSStyleSheet | undefined;

/**
 * `<kubetend-panel>`: the contexts and the watchers. It offers only the actions that the window is permitted.
 *
 * The attribute `section="contexts"` or `section="watchers"` limits it to that half. Setting the attribute `page` to
 * `contexts`, `sources`, `backups`, `watchers` or `timeline` shows that page. The attribute `initial-context` is the id
 * of the context whose card is shown first.
 */
export class KubetendPanel extends HTMLElement {
  static readonly observedAttributes = ['section', 'page'];

  /** If set, fields that take a path get a Browse button that calls this. */
  declare pickPath?: PickPath;

  /** The path of your app's log file, if it has one. "Copy diagnostics" includes the path. */
  declare logFile?: string;

  #root = this.attachShadow({ mode: 'open' });
  #panel: { showPage?: (page: string | null) => void; [other: string]: unknown } | undefined;

  connectedCallback(): void {
    // A constructed sheet needs no 'unsafe-inline' in the host's CSP.
    if (!sheet) {
      sheet = new CSSStyleSheet();
      sheet.replaceSync(theme + layout);
    }
    this.#root.adoptedStyleSheets = [sheet];
    const props = { section: this.getAttribute('section'), host: this };
    this.#panel ??= mount(Panel, { target: this.#root, props });
    this.#panel.showPage?.(this.getAttribute('page'));
  }

  disconnectedCallback(): void {
    if (this.#panel) void unmount(this.#panel);
    this.#panel = undefined;
  }

  attributeChangedCallback(name?: string): void {
    if (!this.#panel) return;
    if (name !== 'page') this.disconnectedCallback();
    this.connectedCallback();
  }
}

declare global {
  interface HTMLElementTagNameMap {
    'kubetend-panel': KubetendPanel;
  }
}

define('kubetend-panel', KubetendPanel);
