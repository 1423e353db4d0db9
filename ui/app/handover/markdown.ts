/** Writes a handover as Markdown, in which text from a cluster stays text. */

import { escapeMarkdown } from '../actions/text.js';

/** One problem, change or excerpt of a log. */
export interface Item {
  context: string;
  /** The namespace whose Secrets' values could be in `text` or `block`. Empty if there is none. */
  namespace: string;
  time: string;
  title: string;
  link?: string;
  text: string;
  /** A diff, or lines of a log. */
  block: string;
  language?: 'diff';
}

export interface Section {
  title: string;
  items: Item[];
}

export function writeMarkdown(title: string, notes: string[], sections: Section[]): string {
  const parts = sections.flatMap(({ title, items }) => [
    `## ${title}`,
    ...(items.length ? items.flatMap(itemParts) : ['None.']),
  ]);
  return `${[`# ${escapeMarkdown(title)}`, ...notes.map(escapeMarkdown), ...parts].join('\n\n')}\n`;
}

function itemParts({ time, title, link, text, block, language }: Item): string[] {
  const heading = link ? `[${escapeMarkdown(title)}](<${link}>)` : escapeMarkdown(title);
  // The fence is longer than any run of backticks that it encloses.
  const longestRun = (block.match(/`+/g) ?? []).reduce((longest, { length }) => Math.max(longest, length), 2);
  const fence = '`'.repeat(longestRun + 1);
  const sentence = `*${time}*${text && ` · ${escapeMarkdown(text)}`}`;
  return [`### ${heading}`, sentence, ...(block ? [`${fence}${language ?? ''}\n${block.trimEnd()}\n${fence}`] : [])];
}
