import { svelte } from '@sveltejs/vite-plugin-svelte';
import { defaultClientConditions, defineConfig } from 'vite';
import { adoptedStyles } from './adopted-styles.js';
import { xtermCellStyles } from './xterm-cell-styles.js';

const ELEMENTS = ['panel', 'table', 'log', 'terminal', 'context-picker'];

// The package needs no other, so that a page without a bundler can import its files as they are.
export default defineConfig({
  // The UI kit's files import the API by the package's name.
  resolve: { conditions: ['kubetend-source', ...defaultClientConditions] },
  plugins: [svelte({ configFile: false }), adoptedStyles({ forPage: false }), xtermCellStyles()],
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
