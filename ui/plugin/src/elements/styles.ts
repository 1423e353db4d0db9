/** The styles of the parts that have been loaded. Constructed sheets need no 'unsafe-inline' in a host's CSP. */

import parts from '../shared/parts.css?inline';
import theme from '../shared/theme.css?inline';
import element from './element.css?inline';

const texts = [theme, parts, element];
const sheets: CSSStyleSheet[] = [];

/** The build calls this for each import of CSS. */
export function addStyles(text: string): void {
  texts.push(text);
}

export function styleSheets(): CSSStyleSheet[] {
  if (texts.length) {
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(texts.splice(0).join(''));
    sheets.push(sheet);
  }
  return [...sheets];
}
