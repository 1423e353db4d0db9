/**
 * Lets xterm.js draw within our CSP, which refuses style elements and style attributes. Here both go
 * through the CSSOM, which markup cannot reach.
 */

function styleSheet(root: DocumentOrShadowRoot): HTMLElement {
  const [element, sheet] = [document.createElement('template'), new CSSStyleSheet()];
  root.adoptedStyleSheets = [...root.adoptedStyleSheets, sheet];
  return Object.defineProperties(element, {
    textContent: { set: (rules: string) => sheet.replaceSync(rules) },
    remove: { value: () => (root.adoptedStyleSheets = root.adoptedStyleSheets.filter((it) => it !== sheet)) },
  });
}

// Its cells come from the page's own document, whichever one it is given.
HTMLSpanElement.prototype.setAttribute = function (this: HTMLElement, name: string, value: string) {
  if (name === 'style') this.style.cssText = value;
  else Element.prototype.setAttribute.call(this, name, value);
};

/** `root` is where its styles are to apply. */
export function withinCsp(root: () => DocumentOrShadowRoot): Document {
  const createElement = (tag: string) => (tag === 'style' ? styleSheet(root()) : document.createElement(tag));
  return new Proxy(document, {
    get(target, key) {
      const value: unknown = key === 'createElement' ? createElement : Reflect.get(target, key);
      return typeof value === 'function' ? value.bind(target) : value;
    },
  });
}
