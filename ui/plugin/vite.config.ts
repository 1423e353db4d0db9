import { fileURLToPath } from 'node:url';
import { svelte } from '@sveltejs/vite-plugin-svelte';
import { defineConfig, type Plugin } from 'vite';

const ELEMENTS = ['panel', 'table', 'log', 'terminal', 'context-picker'];
const STYLES = JSON.stringify(fileURLToPath(new URL('src/elements/styles.ts', import.meta.url)));

/** Turns each import of CSS into a sheet that the elements adopt, since a page's own sheets do not reach into them. */
const adoptedStyles: Plugin = {
  name: 'adopted-styles',
  enforce: 'post',
  transform(code) {
    let sheets = 0;
    const adopting = code.replace(
      /^import (["'])([^?\n]+?)(?:\?(svelte&.*))?(?<=\.css)\1;?$/gm,
      (_, __, file, query) => {
        const [name, inline] = [`__sheet${sheets++}`, `${file}?inline${query ? `&${query}` : ''}`];
        return `import ${name} from ${JSON.stringify(inline)}; __addStyles(${name});`;
      },
    );
    return sheets ? { code: `import { addStyles as __addStyles } from ${STYLES};${adopting}`, map: null } : null;
  },
};

// The package needs no other, so that a page without a bundler can import its files as they are.
export default defineConfig({
  plugins: [svelte({ configFile: false }), adoptedStyles],
  build: {
    lib: {
      entry: {
        index: 'src/api/index.ts',
        mock: 'src/mock/index.ts',
        ...Object.fromEntries(ELEMENTS.map((name) => [name, `src/elements/${name}.ts`])),
      },
      formats: ['es'],
    },
  },
});
