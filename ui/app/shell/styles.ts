/**
 * WebKit computes new styles for each modal dialog, and caches them until the page's style sheets change. Over a day
 * that cache grows to hundreds of megabytes.
 */

const DIALOGS_BETWEEN_RESETS = 40;

let dialogCount = 0;
let dummySheet: CSSStyleSheet | undefined;

/**
 * Call this for each dialog or menu. At intervals it replaces a dummy style sheet, which makes WebKit drop the cache.
 */
export function limitStyleCache(): void {
  dialogCount += 1;
  if (dialogCount % DIALOGS_BETWEEN_RESETS !== 0) return;
  const others = document.adoptedStyleSheets.filter((sheet) => sheet !== dummySheet);
  dummySheet = new CSSStyleSheet();
  dummySheet.replaceSync('.swept { color: inherit }');
  document.adoptedStyleSheets = [...others, dummySheet];
}
