/**
 * Formats rows for a spreadsheet, a Markdown page or a shell. Each format escapes the cluster's data, so that it cannot
 * become a formula, markup or a command.
 */

import type { RowId } from 'tauri-plugin-kubetend-api';

const oneLine = (text: string) => text.replace(/[\p{Cc}\u2028\u2029]+/gu, ' ');

/** Prefixes an apostrophe, which marks a cell as text, to any cell that a spreadsheet would evaluate or unquote. */
export function tsv(table: string[][]): string {
  const mayBeFormula = (text: string) => /^\s*[=+\-@"＝＋－＠]/.test(text) && !/^-\d+(\.\d+)?$/.test(text);
  const cell = (text: string) => (mayBeFormula(text) ? `'${text}` : text);
  return table.map((row) => `${row.map(oneLine).map(cell).join('\t')}\n`).join('');
}

export const escapeMarkdown = (text: string) => oneLine(text).replace(/[\\`*_[\]<>|~&$]/g, '\\$&');

export function markdown([titles = [], ...rows]: string[][]): string {
  const line = (cells: string[]) => `| ${cells.join(' | ')} |\n`;
  const escaped = (row: string[]) => line(row.map(escapeMarkdown));
  return [escaped(titles), line(titles.map(() => '---')), ...rows.map(escaped)].join('');
}

/** Quotes a word for a POSIX shell, unless it is safe without quotes. */
const shellQuote = (word: string) =>
  /^\w[\w@%+=:,./-]*$|^\/[\w@%+=:,./-]*$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;

/** How kubectl finds a context: by its name in `files`, or in kubectl's default kubeconfig if `files` is empty. */
export interface ContextLocation {
  name: string;
  files: string[];
}

/**
 * Builds one `kubectl get` line for each context and namespace. Objects are written as `pods/name`, so that no name can
 * be read as a flag.
 */
export function kubectl(resource: string, rows: RowId[], locateContext: (context: string) => ContextLocation): string {
  const objectsByCommand = new Map<string, string[]>();
  for (const { context, namespace, name } of rows) {
    const { name: contextName, files } = locateContext(context);
    const command = [
      files.length > 1 && `KUBECONFIG=${shellQuote(files.join(':'))}`,
      'kubectl',
      files.length === 1 && `--kubeconfig=${shellQuote(files.join())}`,
      `--context=${shellQuote(contextName)}`,
      namespace && `--namespace=${shellQuote(namespace)}`,
      'get',
    ]
      .filter(Boolean)
      .join(' ');
    const objects = objectsByCommand.get(command) ?? [];
    objects.push(shellQuote(`${resource}/${name}`));
    objectsByCommand.set(command, objects);
  }
  return [...objectsByCommand].map(([command, objects]) => [command, ...objects].join(' ')).join('\n');
}
