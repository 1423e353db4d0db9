/** The styles of the components loaded so far. Constructed sheets need no 'unsafe-inline' in a host's CSP. */

import parts from '../shared/parts.css?inline';
import theme from '../shared/theme.css?inline';
import element from './element.css?inline';

const pendingCss = [theme, parts, element];
const sheets: CSSStyleSheet[] = [];

/** The build calls this for each import of CSS. */
export function addStyles(text: string): void {
  pendingCss.push(text);
}

/** Returns all the sheets, after putting any CSS that was added since the last call into a new one. */
export function styleSheets(): CSSStyleSheet[] {
  if (pendingCss.length) {
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(pendingCss.splice(0).join(''));
    sheets.push(sheet);
  }
  return [...sheets];
}
