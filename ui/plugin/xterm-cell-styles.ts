import type { Plugin } from 'vite';

const SETS_ATTRIBUTE = /(\w+)\.setAttribute\("style",`\$\{\1\.getAttribute\("style"\)\|\|""\}\$\{(\w+)\};`\)/;

/**
 * Makes xterm.js colour its cells through the CSSOM, because the CSP refuses style attributes. It is done at build
 * time, since xterm.js creates its cells with the page's own document, whichever document it is given.
 */
export function xtermCellStyles(): Plugin {
  return {
    name: 'xterm-cell-styles',
    transform: {
      filter: { id: /@xterm[\\/]xterm[\\/]lib[\\/]xterm\.mjs$/ },
      handler(code) {
        if (!SETS_ATTRIBUTE.test(code)) this.error('xterm.js sets the style of a cell in another way than expected');
        return { code: code.replace(SETS_ATTRIBUTE, '$1.style.cssText+=$2'), map: null };
      },
    },
  };
}
