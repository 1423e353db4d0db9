import { svelte } from '@sveltejs/vite-plugin-svelte';
import { defineConfig } from 'vite';

// The package needs no other, so that a page without a bundler can import its files as they are.
export default defineConfig({
  plugins: [svelte({ configFile: false })],
  build: { lib: { entry: { index: 'src/api/index.ts', panel: 'src/element.ts' }, formats: ['es'] } },
});
