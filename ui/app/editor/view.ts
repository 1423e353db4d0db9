/** CodeMirror, set up for YAML in this window. */

import { acceptCompletion, autocompletion, type CompletionSource } from '@codemirror/autocomplete';
import { defaultKeymap, history, historyKeymap, indentWithTab } from '@codemirror/commands';
import { yaml } from '@codemirror/lang-yaml';
import { foldGutter, HighlightStyle, syntaxHighlighting } from '@codemirror/language';
import { setDiagnostics } from '@codemirror/lint';
import { highlightSelectionMatches, search, searchKeymap } from '@codemirror/search';
import { EditorState, type Extension } from '@codemirror/state';
import {
  EditorView,
  highlightActiveLine,
  highlightSpecialChars,
  keymap,
  lineNumbers,
  placeholder,
  type ViewUpdate,
} from '@codemirror/view';
import { tags } from '@lezer/highlight';
import type { Remark } from 'tauri-plugin-kubetend-api';

/** Our CSP refuses style elements. For a root that has no head, CodeMirror adopts a sheet instead. */
const withinCsp = new Proxy(document, {
  get(target, key) {
    const value: unknown = key === 'head' ? undefined : Reflect.get(target, key);
    return typeof value === 'function' ? value.bind(target) : value;
  },
  set: (target, key, value) => Reflect.set(target, key, value),
});

const tint = (colour: string, share: number) => `color-mix(in srgb, var(--${colour}) ${share}%, transparent)`;
const LOOK = [
  EditorView.theme({
    '&': { height: '100%' },
    '&.cm-focused': { outline: 'none' },
    '.cm-scroller': { font: '12px/18px var(--mono)' },
    '.cm-content': { caretColor: 'var(--text)', outline: 'none' },
    '.cm-gutters': { paddingLeft: 'var(--s2)', border: 'none', background: 'var(--bg)', color: 'var(--muted)' },
    '.cm-activeLine': { background: 'var(--hover)' },
    '.cm-placeholder': { color: 'var(--muted)' },
    '.cm-foldPlaceholder': { border: 'none', background: 'var(--chosen)', color: 'inherit' },
    '.cm-selectionMatch': { background: 'var(--chosen)' },
    '.cm-searchMatch': { background: tint('warning', 28) },
    '.cm-searchMatch-selected': { background: tint('warning', 55) },
    '.cm-lintRange-error': { background: tint('bad', 18), textDecoration: 'underline var(--bad)' },
    '.cm-panels': { zIndex: 1, borderColor: 'var(--line)', background: 'var(--surface)', color: 'inherit' },
    '.cm-panel.cm-search': { padding: 'var(--s1) var(--s4)' },
    '.cm-panel.cm-search label': { gap: 'var(--s1)', fontSize: 'inherit', verticalAlign: 'middle' },
    '.cm-panel.cm-search [name=close]': { right: 'var(--s3)', fontSize: '1.3em' },
    '.cm-textfield, .cm-button, .cm-button:active': {
      height: '24px',
      padding: '0 var(--s2)',
      border: '1px solid var(--line)',
      borderRadius: 'var(--radius)',
      background: 'var(--bg)',
      fontSize: 'inherit',
    },
    '.cm-tooltip': {
      border: '1px solid var(--line)',
      borderRadius: 'var(--radius)',
      background: 'var(--bg)',
      boxShadow: '0 6px 20px #0003',
    },
    '.cm-tooltip.cm-tooltip-autocomplete > ul': { font: '12px/20px var(--mono)', maxHeight: '16em' },
    '.cm-tooltip.cm-tooltip-autocomplete > ul > li': { padding: '2px var(--s2)' },
    '.cm-tooltip-autocomplete ul li[aria-selected]': { background: 'var(--chosen)', color: 'inherit' },
    '.cm-tooltip.cm-completionInfo': { maxHeight: '16em', padding: 'var(--s2)', overflow: 'auto' },
    '.cm-completionDetail': { color: 'var(--muted)', fontStyle: 'normal' },
  }),
  syntaxHighlighting(
    HighlightStyle.define([
      { tag: tags.propertyName, color: 'var(--blue)' },
      { tag: [tags.comment, tags.meta], color: 'var(--muted)' },
      { tag: [tags.labelName, tags.typeName], color: 'var(--purple)' },
    ]),
  ),
];

const SEARCH_WORDS = ['next', 'previous', 'all', 'match case', 'regexp', 'by word', 'replace', 'replace all'];

interface Setup {
  label: string;
  hint: string;
  complete: CompletionSource;
  onpreview: () => void;
  onupdate: (update: ViewUpdate) => void;
}

export class Editor {
  readonly view: EditorView;
  readonly #extensions: Extension;

  constructor(parent: HTMLElement, text: string, { label, hint, complete, onpreview, onupdate }: Setup) {
    const preview = ['Mod-s', 'Mod-Enter'].map((key) => ({ key, run: () => (onpreview(), true) }));
    this.#extensions = [
      LOOK,
      yaml(),
      history(),
      lineNumbers(),
      foldGutter(),
      highlightActiveLine(),
      highlightSpecialChars(),
      highlightSelectionMatches(),
      placeholder(hint),
      search({ top: true }),
      EditorState.phrases.of(
        Object.fromEntries(SEARCH_WORDS.map((word) => [word, word.charAt(0).toUpperCase() + word.slice(1)])),
      ),
      autocompletion({ override: [complete], icons: false }),
      keymap.of([
        ...preview,
        { key: 'Tab', run: acceptCompletion },
        indentWithTab,
        ...searchKeymap,
        ...historyKeymap,
        ...defaultKeymap,
      ]),
      EditorView.contentAttributes.of({ 'aria-label': label, tabindex: '0' }),
      EditorView.updateListener.of(onupdate),
    ];
    this.view = new EditorView({ parent, root: withinCsp, doc: text, extensions: this.#extensions });
  }

  /** A new start, which Undo does not go back behind. */
  reset(text: string) {
    this.view.setState(EditorState.create({ doc: text, extensions: this.#extensions }));
  }

  append(text: string) {
    const { length } = this.view.state.doc;
    this.view.dispatch({
      changes: { from: length, insert: text },
      selection: { anchor: length },
      scrollIntoView: true,
    });
  }

  mark(remarks: Remark[]) {
    const diagnostics = remarks.flatMap(({ line, message }) => {
      if (!line) return [];
      const { from, to, text } = this.#line(line);
      return { from: from + Math.max(0, text.search(/\S/)), to, message, severity: 'error' as const };
    });
    this.view.dispatch(setDiagnostics(this.view.state, diagnostics));
  }

  goTo(line: number) {
    const { to } = this.#line(line);
    this.view.dispatch({ selection: { anchor: to }, effects: EditorView.scrollIntoView(to, { y: 'center' }) });
    this.view.focus();
  }

  #line(number: number) {
    return this.view.state.doc.line(Math.min(number, this.view.state.doc.lines));
  }
}
