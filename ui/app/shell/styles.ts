/**
 * WebKit remembers the computed styles that it makes anew for each modal dialog, until the page's style sheets change.
 * Over a day that grows to hundreds of megabytes.
 */

const DIALOGS_BETWEEN_SWEEPS = 40;

let dialogs = 0;
let marker: CSSStyleSheet | undefined;

/** Call it for each dialog or menu. Now and then it makes WebKit forget. */
export function sweepStyles(): void {
  if (++dialogs % DIALOGS_BETWEEN_SWEEPS) return;
  const others = document.adoptedStyleSheets.filter((sheet) => sheet !== marker);
  (marker = new CSSStyleSheet()).replaceSync('.swept { color: inherit }');
  document.adoptedStyleSheets = [...others, marker];
}
