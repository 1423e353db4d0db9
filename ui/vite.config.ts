import { svelte } from '@sveltejs/vite-plugin-svelte';
import { defaultClientConditions, defaultServerConditions } from 'vite';
import { defineConfig } from 'vitest/config';
import { adoptedStyles } from './plugin/adopted-styles.js';
import { xtermCellStyles } from './plugin/xterm-cell-styles.js';
import { uplotLocale } from './uplot-locale.js';

export default defineConfig({
  root: 'ui/app',
  // Outside the root, where any new file makes cargo build the app again.
  cacheDir: '../../node_modules/.vite',
  // From the package's source, so that its elements share one Svelte and one state with the app.
  resolve: { conditions: ['kubetend-source', ...defaultClientConditions] },
  // The same for the unit tests.
  ssr: { resolve: { conditions: ['kubetend-source', ...defaultServerConditions] } },
  plugins: [svelte({ configFile: false }), adoptedStyles({ forPage: true }), xtermCellStyles(), uplotLocale()],
  build: {
    outDir: '../dist',
    emptyOutDir: true,
    // The CSP allows no data: URL.
    assetsInlineLimit: 0,
    modulePreload: false,
    // Each file is a round trip to the app's process, so the first screen is one.
    rolldownOptions: { output: { codeSplitting: { groups: [{ name: 'first', tags: ['$initial'] }] } } },
  },
  test: { dir: 'ui/tests' },
});
