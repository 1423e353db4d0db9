/** Finds the position of a line in YAML by indentation alone: while it is being typed, the text is rarely valid. */

/** A step into a list. */
export const ITEM = '-';

export interface YamlPosition {
  /** From the document's top to the map or the list that the line is in. */
  path: string[];
  /** The line's own key, if it has its colon. */
  key?: string;
  /** The other keys of that map. */
  siblings: string[];
  apiVersion?: string;
  kind?: string;
}

function shapeOf(line: string) {
  const [, indent = '', dashes = '', key] =
    /^( *)((?:-(?: +|$))*)(?:["']?([^\s"':#][^"':#]*)["']?:(?:\s|$))?/.exec(line) ?? [];
  const items = [...dashes.matchAll(/-/g)].map(({ index }) => indent.length + index);
  return { depth: indent.length + dashes.length, items, key, isBlank: /^\s*(#|$)/.test(line) };
}

export function positionAt(lines: string[], index: number): YamlPosition {
  const isBreak = (line: string) => /^---(\s|$)/.test(line);
  const start = lines.slice(0, index).findLastIndex(isBreak) + 1;
  const length = lines.slice(index).findIndex(isBreak);
  const document = lines.slice(start, length < 0 ? undefined : index + length);
  const top = (key: string) =>
    document
      .find((line) => line.startsWith(`${key}:`))
      ?.slice(key.length + 1)
      .replace(/#.*|["'\s]/g, '');

  const own = shapeOf(lines[index] ?? '');
  const [path, siblings]: [string[], string[]] = [own.items.map(() => ITEM), []];
  // A list's dashes may stand as far left as its key.
  let [limit, isItem] = [own.items[0] ?? own.depth, own.items.length > 0];
  for (const { depth, items, key, isBlank } of document
    .slice(0, index - start)
    .reverse()
    .map(shapeOf)) {
    if (isBlank) continue;
    if (key && !path.length && depth === own.depth) siblings.push(key);
    const isParent = key !== undefined && (depth < limit || (isItem && depth === limit));
    if (isParent) [limit, isItem] = (path.unshift(key), [depth, false]);
    for (const dash of items.toReversed()) if (dash < limit) [limit, isItem] = (path.unshift(ITEM), [dash, true]);
  }
  for (const { depth, items, key, isBlank } of document.slice(index - start + 1).map(shapeOf)) {
    if (!isBlank && (depth < own.depth || (depth === own.depth && items.length))) break;
    if (key && depth === own.depth) siblings.push(key);
  }
  return { path, key: own.key, siblings, apiVersion: top('apiVersion'), kind: top('kind') };
}
