/** xterm.js, set up so that what a container prints can only draw: it has no clipboard and no links. */

import { FitAddon } from '@xterm/addon-fit';
import { SearchAddon } from '@xterm/addon-search';
import { Unicode11Addon } from '@xterm/addon-unicode11';
import { Terminal, type ITheme } from '@xterm/xterm';
import '@xterm/xterm/css/xterm.css';
import { copy } from '../shared/clipboard.js';
import { chordOf, IS_MAC } from '../shared/chord.js';
import { getHost } from '../shared/host.js';
import { withinCsp } from './document.js';
import './screen.css';

const [LINK, CLIPBOARD] = [8, 52];
/** xterm.js lets the page draw only between two writes, so none is longer than this. */
const PIECE = 2048;
/** The window's own keys. All others are the program's, Ctrl-W and Esc too. */
const OURS = /^(Mod\+(Shift\+)?(Tab|PageUp|PageDown)|Mod\+Shift\+[a-z]|Mod\+[-+=0]|(Shift\+)?F6)$/;
const DARK = matchMedia('(prefers-color-scheme: dark)');

function theme(styles: CSSStyleDeclaration): ITheme {
  const [background, foreground, cursor, red, green, yellow, blue, magenta] =
    'bg text accent bad good warning blue purple'.split(' ').map((name) => styles.getPropertyValue(`--${name}`).trim());
  const selectionBackground = DARK.matches ? '#2b5f5a' : '#b5dcd8';
  return {
    background,
    foreground,
    cursor,
    cursorAccent: background,
    selectionBackground,
    red,
    green,
    yellow,
    blue,
    magenta,
    cyan: cursor,
  };
}

export function hitColours() {
  const hit = DARK.matches ? '#5c4b1c' : '#f3e2b0';
  return { matchBackground: hit, matchOverviewRuler: hit, activeMatchColorOverviewRuler: hit };
}

export class Screen {
  readonly host = getHost();
  #root: DocumentOrShadowRoot = document;
  readonly terminal = new Terminal({
    documentOverride: withinCsp(() => this.#root),
    // For Unicode 11's widths.
    allowProposedApi: true,
    fontSize: 12,
    lineHeight: 1.2,
    drawBoldTextInBrightColors: false,
    scrollback: 5000,
    minimumContrastRatio: 4.5,
  });
  readonly search = new SearchAddon();

  /** Returns a function that takes it down. */
  mount(element: HTMLElement, onsearch?: () => void): () => void {
    const { terminal } = this;
    const fit = new FitAddon();
    [fit, this.search, new Unicode11Addon()].forEach((addon) => terminal.loadAddon(addon));
    terminal.unicode.activeVersion = '11';
    [LINK, CLIPBOARD].forEach((code) => terminal.parser.registerOscHandler(code, () => true));
    terminal.attachCustomKeyEventHandler((event) => this.#isForTheProgram(event, onsearch));
    this.#root = element.getRootNode() as Document | ShadowRoot;
    const styles = getComputedStyle(element);
    const recolour = () => (terminal.options.theme = theme(styles));
    recolour();
    terminal.options.fontFamily = styles.getPropertyValue('--mono');
    terminal.open(element);
    // A folded dock has no height, and the program should not hear of that.
    const refit = () => element.clientHeight > 30 && fit.fit();
    const observer = new ResizeObserver(refit);
    refit();
    observer.observe(element);
    DARK.addEventListener('change', recolour);
    return () => {
      observer.disconnect();
      DARK.removeEventListener('change', recolour);
      terminal.dispose();
    };
  }

  get size() {
    return { columns: this.terminal.cols, rows: this.terminal.rows };
  }

  /** Resolves once it has been taken in, so that a flood waits for the screen. */
  write = (data: string | Uint8Array) =>
    new Promise<void>((done) => {
      let at = 0;
      for (; at + PIECE < data.length; at += PIECE) this.terminal.write(data.slice(at, at + PIECE));
      this.terminal.write(data.slice(at), done);
    });

  /** Undoes the modes that a program has left, and keeps the text. */
  async startAnew() {
    const { active } = this.terminal.buffer;
    if (active.type === 'alternate') await this.write('\x1b[?1049l');
    if (active.cursorX || active.cursorY) await this.write('\x1b[!p\x1b[?1000;1002;1003l\r\n');
  }

  #isForTheProgram(event: KeyboardEvent, onsearch?: () => void): boolean {
    const chord = chordOf(event);
    const command = IS_MAC && event.metaKey ? chord.replace('Mod+', 'Mod+Shift+') : chord;
    if (event.type === 'keydown' && (command === 'Mod+Shift+c' || command === 'Mod+Shift+f')) {
      event.preventDefault();
      if (command === 'Mod+Shift+f') onsearch?.();
      else if (this.terminal.hasSelection()) copy(this.terminal.getSelection()).catch(this.host.fail);
    }
    const isOurs = OURS.test(chord) || event.metaKey;
    if (!isOurs) event.stopPropagation();
    return !isOurs;
  }
}
