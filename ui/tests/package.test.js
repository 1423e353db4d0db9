import { existsSync, readFileSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { describe, expect, test } from 'vitest';

const [APP, PACKAGE] = ['../app', '../plugin'].map((folder) => resolve(import.meta.dirname, folder));
const { name, exports } = JSON.parse(readFileSync(join(PACKAGE, 'package.json'), 'utf8'));
const isIn = (folder, file) => !relative(folder, file).startsWith('..');
const sourceOf = (entry) => join(PACKAGE, exports[entry]['kubetend-source']);

/** What a file imports from the app or the package, types aside. */
function importsOf(file) {
  const found = readFileSync(file, 'utf8').matchAll(
    /(?:(?:import|export) (?!type )[^;'=]* from |import[( ])'([^'?]+)/g,
  );
  return [...found].flatMap(([, path]) => {
    if (!path.startsWith('.') && !path.startsWith(name)) return [];
    const entry = path.replace(name, '.');
    const isExport = entry !== path;
    const part = entry.replace('./parts', 'src');
    const target = !isExport ? join(dirname(file), path) : exports[entry] ? sourceOf(entry) : join(PACKAGE, part);
    return { isExport, file: existsSync(target) ? target : target.replace(/\.js$/, '.ts') };
  });
}

function filesOf(entry) {
  const files = new Set([entry]);
  for (const file of files) importsOf(file).forEach((imported) => files.add(imported.file));
  return [...files];
}

const app = filesOf(join(APP, 'main.ts'));

describe('the app', () => {
  test.each([
    ['./panel', 'panel/Panel.svelte'],
    ['./table', 'table/Grid.svelte'],
    ['./log', 'logs/Log.svelte'],
    ['./terminal', 'terminal/screen.ts'],
    ['./context-picker', 'contexts/Picker.svelte'],
  ])('runs all that the element %s is made of, but for its wrapper', (entry, main) => {
    const inner = filesOf(sourceOf(entry)).filter((file) => !isIn(join(PACKAGE, 'src/elements'), file));
    expect(inner).toContain(join(PACKAGE, 'src', main));
    expect(inner.filter((file) => !app.includes(file))).toEqual([]);
  });

  test("reaches the plugin only through the package's exports", () => {
    const own = app.filter((file) => isIn(APP, file));
    const byPath = own.flatMap(importsOf).filter(({ isExport, file }) => !isExport && !isIn(APP, file));
    expect(own).toContain(join(APP, 'state/backend.ts'));
    expect(byPath).toEqual([]);
    expect(own.filter((file) => /plugin:kubetend|kubetend:\/\//.test(readFileSync(file, 'utf8')))).toEqual([]);
  });
});
