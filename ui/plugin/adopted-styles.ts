import { fileURLToPath } from 'node:url';
import { normalizePath, type Plugin } from 'vite';

const SOURCE = normalizePath(fileURLToPath(new URL('src/', import.meta.url)));
const STYLES = JSON.stringify(`${SOURCE}elements/styles.ts`);

/**
 * Turns each of the package's imports of CSS into a sheet that the elements adopt, since a page's own sheets do not
 * reach into them. With `forPage`, the shared parts' styles go to the page too.
 */
export const adoptedStyles = ({ forPage }: { forPage: boolean }): Plugin => ({
  name: 'adopted-styles',
  enforce: 'post',
  transform(code, id) {
    if (!id.startsWith(SOURCE)) return null;
    let sheets = 0;
    const adopting = code.replace(
      /^import (["'])([^?\n]+?)(?:\?(svelte&.*))?(?<=\.css)\1;?$/gm,
      (whole, _, file, query) => {
        const [name, inline] = [`__sheet${sheets++}`, `${file}?inline${query ? `&${query}` : ''}`];
        const kept = forPage && id.startsWith(`${SOURCE}shared/`) ? whole : '';
        return `import ${name} from ${JSON.stringify(inline)}; __addStyles(${name}); ${kept}`;
      },
    );
    return sheets ? { code: `import { addStyles as __addStyles } from ${STYLES};${adopting}`, map: null } : null;
  },
});
