/** Sets up xterm.js so that a container's output can only draw: it cannot use the clipboard or create links. */

import { FitAddon } from '@xterm/addon-fit';
import { SearchAddon } from '@xterm/addon-search';
import { Unicode11Addon } from '@xterm/addon-unicode11';
import { Terminal, type ITheme } from '@xterm/xterm';
import '@xterm/xterm/css/xterm.css';
import { copy } from '../shared/clipboard.js';
import { chordOf, IS_MAC } from '../shared/chord.js';
import { getHost } from '../shared/host.js';
import { cspSafeDocument } from './document.js';
import './screen.css';

const OSC_HYPERLINK = 8;
const OSC_CLIPBOARD = 52;
/** xterm.js lets the page repaint only between two writes, so output is written in chunks of at most this size. */
const CHUNK_SIZE = 2048;
/** The shortcuts that the window handles. All other keys go to the program, including Ctrl-W and Esc. */
const WINDOW_SHORTCUTS = /^(Mod\+(Shift\+)?(Tab|PageUp|PageDown)|Mod\+Shift\+[a-z]|Mod\+[-+=0]|(Shift\+)?F6)$/;
const DARK_MODE = matchMedia('(prefers-color-scheme: dark)');

/** The host may have chosen a scheme. Otherwise it is `light dark`, and the system's holds. */
const isDark = ({ colorScheme }: CSSStyleDeclaration) =>
  colorScheme === 'dark' || (colorScheme !== 'light' && DARK_MODE.matches);

function theme(styles: CSSStyleDeclaration): ITheme {
  const colour = (name: string) => styles.getPropertyValue(`--${name}`).trim();
  return {
    background: colour('bg'),
    foreground: colour('text'),
    cursor: colour('accent'),
    cursorAccent: colour('bg'),
    selectionBackground: isDark(styles) ? '#2b5f5a' : '#b5dcd8',
    red: colour('bad'),
    green: colour('good'),
    yellow: colour('warning'),
    blue: colour('blue'),
    magenta: colour('purple'),
    cyan: colour('accent'),
  };
}

export function matchColours({ element }: Terminal) {
  const hit = element && isDark(getComputedStyle(element)) ? '#5c4b1c' : '#f3e2b0';
  return { matchBackground: hit, matchOverviewRuler: hit, activeMatchColorOverviewRuler: hit };
}

export class Screen {
  readonly host = getHost();
  #root: DocumentOrShadowRoot = document;
  readonly terminal = new Terminal({
    documentOverride: cspSafeDocument(() => this.#root),
    // For Unicode 11's widths.
    allowProposedApi: true,
    fontSize: 12,
    lineHeight: 1.2,
    drawBoldTextInBrightColors: false,
    scrollback: 5000,
    minimumContrastRatio: 4.5,
  });
  readonly search = new SearchAddon();

  /** Opens the terminal in `element`, and returns a function that disposes of it. */
  mount(element: HTMLElement, onsearch?: () => void): () => void {
    const { terminal } = this;
    const fit = new FitAddon();
    [fit, this.search, new Unicode11Addon()].forEach((addon) => terminal.loadAddon(addon));
    terminal.unicode.activeVersion = '11';
    [OSC_HYPERLINK, OSC_CLIPBOARD].forEach((code) => terminal.parser.registerOscHandler(code, () => true));
    terminal.attachCustomKeyEventHandler((event) => this.#handleKey(event, onsearch));
    this.#root = element.getRootNode() as Document | ShadowRoot;
    const styles = getComputedStyle(element);
    const recolour = () => (terminal.options.theme = theme(styles));
    recolour();
    terminal.options.fontFamily = styles.getPropertyValue('--mono');
    terminal.open(element);
    // A collapsed dock has no height, and the program should not be resized to that.
    const refit = () => element.clientHeight > 30 && fit.fit();
    const observer = new ResizeObserver(refit);
    refit();
    observer.observe(element);
    DARK_MODE.addEventListener('change', recolour);
    // A page changes its theme by an attribute of its root.
    const themeObserver = new MutationObserver(recolour);
    themeObserver.observe(document.documentElement, { attributes: true });
    return () => {
      observer.disconnect();
      themeObserver.disconnect();
      DARK_MODE.removeEventListener('change', recolour);
      terminal.dispose();
    };
  }

  get size() {
    return { columns: this.terminal.cols, rows: this.terminal.rows };
  }

  /** Resolves once xterm.js has processed the data, which applies backpressure to a flood of output. */
  write = (data: string | Uint8Array) =>
    new Promise<void>((done) => {
      let offset = 0;
      for (; offset + CHUNK_SIZE < data.length; offset += CHUNK_SIZE)
        this.terminal.write(data.slice(offset, offset + CHUNK_SIZE));
      this.terminal.write(data.slice(offset), done);
    });

  /** Resets the terminal modes that the previous program has left set, and keeps the text. */
  async resetModes() {
    const { active } = this.terminal.buffer;
    if (active.type === 'alternate') await this.write('\x1b[?1049l');
    if (active.cursorX || active.cursorY) await this.write('\x1b[!p\x1b[?1000;1002;1003l\r\n');
  }

  /** Handles the copy and search shortcuts, and returns whether xterm.js should send the key to the program. */
  #handleKey(event: KeyboardEvent, onsearch?: () => void): boolean {
    const chord = chordOf(event);
    const command = IS_MAC && event.metaKey ? chord.replace('Mod+', 'Mod+Shift+') : chord;
    if (event.type === 'keydown' && (command === 'Mod+Shift+c' || command === 'Mod+Shift+f')) {
      event.preventDefault();
      if (command === 'Mod+Shift+f') onsearch?.();
      else if (this.terminal.hasSelection()) copy(this.terminal.getSelection()).catch(this.host.showError);
    }
    const isWindowShortcut = WINDOW_SHORTCUTS.test(chord) || event.metaKey;
    if (!isWindowShortcut) event.stopPropagation();
    return !isWindowShortcut;
  }
}
