/** The styles of the parts that have been loaded. Constructed sheets need no 'unsafe-inline' in a host's CSP. */

import parts from '../shared/parts.css?inline';
import theme from '../shared/theme.css?inline';
import element from './element.css?inline';

const texts = [theme, parts, element];
const sheets: CSSStyleSheet[] = [];

/** The package's build calls this in place of each import of CSS. */
export function addStyles(text: string): void {
  texts.push(text);
}

export function styleSheets(): CSSStyleSheet[] {
  for (const text of texts.splice(0)) {
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(text);
    sheets.push(sheet);
  }
  return [...sheets];
}
