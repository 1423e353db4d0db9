/** Rows as text for a spreadsheet, a Markdown page or a shell. In each, what a cluster said stays text. */

import type { RowId } from 'tauri-plugin-kubetend-api';

const oneLine = (text: string) => text.replace(/[\p{Cc}\u2028\u2029]+/gu, ' ');

/** A cell that a spreadsheet would run, or would unquote first, gets the apostrophe that marks text. */
export function tsv(table: string[][]): string {
  const isRisky = (text: string) => /^\s*[=+\-@"＝＋－＠]/.test(text) && !/^-\d+(\.\d+)?$/.test(text);
  const cell = (text: string) => (isRisky(text) ? `'${text}` : text);
  return table.map((row) => `${row.map(oneLine).map(cell).join('\t')}\n`).join('');
}

export function markdown([titles = [], ...rows]: string[][]): string {
  const line = (cells: string[]) => `| ${cells.join(' | ')} |\n`;
  const escaped = (row: string[]) => line(row.map((text) => oneLine(text).replace(/[\\`*_[\]<>|~&$]/g, '\\$&')));
  return [escaped(titles), line(titles.map(() => '---')), ...rows.map(escaped)].join('');
}

/** For a POSIX shell. */
const quoted = (word: string) =>
  /^\w[\w@%+=:,./-]*$|^\/[\w@%+=:,./-]*$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;

/** How kubectl finds a context: by its name in these files, or with none in its own. */
export interface Address {
  name: string;
  files: string[];
}

/** One line for each context and namespace. `pods/name`, so that no name can be taken for a flag. */
export function kubectl(resource: string, rows: RowId[], addressOf: (context: string) => Address): string {
  const lines = new Map<string, string[]>();
  for (const { context, namespace, name } of rows) {
    const { name: contextName, files } = addressOf(context);
    const start = [
      files.length > 1 && `KUBECONFIG=${quoted(files.join(':'))}`,
      'kubectl',
      files.length === 1 && `--kubeconfig=${quoted(files.join())}`,
      `--context=${quoted(contextName)}`,
      namespace && `--namespace=${quoted(namespace)}`,
      'get',
    ]
      .filter(Boolean)
      .join(' ');
    if (!lines.get(start)?.push(quoted(`${resource}/${name}`))) lines.set(start, [quoted(`${resource}/${name}`)]);
  }
  return [...lines].map(([start, objects]) => [start, ...objects].join(' ')).join('\n');
}
