/**
 * Lets xterm.js draw within our CSP, which refuses style elements and style attributes. Here both go
 * through the CSSOM, which markup cannot reach.
 */

function fakeStyleElement(root: DocumentOrShadowRoot): HTMLElement {
  const element = document.createElement('template');
  const sheet = new CSSStyleSheet();
  root.adoptedStyleSheets = [...root.adoptedStyleSheets, sheet];
  return Object.defineProperties(element, {
    textContent: { set: (rules: string) => sheet.replaceSync(rules) },
    remove: { value: () => (root.adoptedStyleSheets = root.adoptedStyleSheets.filter((other) => other !== sheet)) },
  });
}

// xterm.js creates its cells with the page's own document, whichever document it is given.
HTMLSpanElement.prototype.setAttribute = function (this: HTMLElement, name: string, value: string) {
  if (name === 'style') this.style.cssText = value;
  else Element.prototype.setAttribute.call(this, name, value);
};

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
