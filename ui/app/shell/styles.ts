/**
 * WebKit remembers the computed style of each element that has been given a custom property of its own, as every
 * table is, until the page's style sheets change. Over a day that grows to hundreds of megabytes.
 */

const VIEWS_BETWEEN_SWEEPS = 40;

let views = 0;
let marker: CSSStyleSheet | undefined;

/** Call it for each view that comes on screen. Now and then it makes WebKit forget. */
export function sweepStyles(): void {
  if (++views % VIEWS_BETWEEN_SWEEPS) return;
  const others = document.adoptedStyleSheets.filter((sheet) => sheet !== marker);
  (marker = new CSSStyleSheet()).replaceSync('.swept { color: inherit }');
  document.adoptedStyleSheets = [...others, marker];
}
