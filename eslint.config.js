import js from '@eslint/js';
import svelte from 'eslint-plugin-svelte';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import ts from 'typescript-eslint';
import manifest from './ui/plugin/package.json' with { type: 'json' };

const PUBLIC_PATHS = Object.keys(manifest.exports).map((path) => manifest.name + path.slice(1));
/** Matches a path into the package's folder, and a path under its name that it does not export. */
const PRIVATE_PATH = new RegExp(`(^|/)plugin(/|$)|^(?!(${PUBLIC_PATHS.join('|')})$).*${manifest.name}`);
// `no-restricted-imports` would miss `import()`.
const IMPORT =
  ':matches(ImportDeclaration, ImportExpression, TSImportType, ExportNamedDeclaration, ExportAllDeclaration)';

export default defineConfig(
  { ignores: ['target', 'gen', '**/dist', '**/.svelte-kit', 'tests/host/ui/kubetend', 'tests/host/typed.mts'] },
  js.configs.recommended,
  ts.configs.strict,
  svelte.configs.recommended,
  { languageOptions: { globals: globals.browser } },
  { files: ['**/*.svelte', '**/*.svelte.ts'], languageOptions: { parserOptions: { parser: ts.parser } } },
  // State here is replaced whole, never changed in place, so plain maps and sets are right.
  { rules: { 'svelte/prefer-svelte-reactivity': 'off' } },
  {
    files: ['ui/app/**'],
    rules: {
      'no-restricted-syntax': [
        'error',
        {
          selector: `${IMPORT} > Literal.source[value=${PRIVATE_PATH}]`,
          message: `Import the package by one of its public exports: ${PUBLIC_PATHS.join(', ')}.`,
        },
      ],
    },
  },
);
