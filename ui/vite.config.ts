import { fileURLToPath } from 'node:url';
import { svelte } from '@sveltejs/vite-plugin-svelte';
import { defineConfig } from 'vitest/config';

export default defineConfig({
  root: 'ui/app',
  resolve: { alias: { $plugin: fileURLToPath(new URL('plugin/src', import.meta.url)) } },
  plugins: [svelte({ configFile: false })],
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
