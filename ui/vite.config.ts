import { fileURLToPath } from 'node:url';
import { svelte } from '@sveltejs/vite-plugin-svelte';
import { defineConfig } from 'vitest/config';

export default defineConfig({
  root: 'ui/app',
  resolve: { alias: { $plugin: fileURLToPath(new URL('plugin/src', import.meta.url)) } },
  plugins: [svelte({ configFile: false })],
  // The CSP allows no data: URL.
  build: { outDir: '../dist', emptyOutDir: true, assetsInlineLimit: 0, modulePreload: false },
  test: { dir: 'ui/tests' },
});
