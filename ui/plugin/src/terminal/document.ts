/** Lets xterm.js draw within our CSP, which refuses style elements. They become adopted style sheets. */

function fakeStyleElement(root: DocumentOrShadowRoot): HTMLElement {
  const element = document.createElement('template');
  const sheet = new CSSStyleSheet();
  root.adoptedStyleSheets = [...root.adoptedStyleSheets, sheet];
  return Object.defineProperties(element, {
    textContent: { set: (rules: string) => sheet.replaceSync(rules) },
    remove: { value: () => (root.adoptedStyleSheets = root.adoptedStyleSheets.filter((other) => other !== sheet)) },
  });
}

/** Returns a stand-in for `document` whose style elements become adopted style sheets of `root`. */
export function cspSafeDocument(root: () => DocumentOrShadowRoot): Document {
  const createElement = (tag: string) => (tag === 'style' ? fakeStyleElement(root()) : document.createElement(tag));
  return new Proxy(document, {
    get(target, key) {
      const value: unknown = key === 'createElement' ? createElement : Reflect.get(target, key);
      return typeof value === 'function' ? value.bind(target) : value;
    },
  });
}
