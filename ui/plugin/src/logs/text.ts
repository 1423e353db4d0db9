/** How a log's line is drawn. */

import type { LogLine, StyledText } from '../api/index.js';
import type { Span } from '../shared/spans.js';

const MESSAGES = ['msg', 'message'];
const LEVELS = ['level', 'severity', 'lvl', 'levelname', 'log.level'];

/** The theme's own colours, which are legible on both its backgrounds. */
const INKS: Record<string, string> = {
  black: 'var(--muted)',
  red: 'var(--bad)',
  green: 'var(--good)',
  yellow: 'var(--warning)',
  blue: 'var(--blue)',
  magenta: 'var(--purple)',
  cyan: 'var(--accent)',
  white: 'var(--text)',
};

function styled({ text, colour, background, ...looks }: StyledText): Span {
  const ink = (name: string) => INKS[name] ?? `color-mix(in srgb, ${name} 65%, var(--text))`;
  const kinds = Object.entries(looks).flatMap(([kind, isSet]) => (isSet ? kind : []));
  const tint = background ? `color-mix(in srgb, ${ink(background)} 25%, transparent)` : undefined;
  return { text, kind: kinds.join(' '), colour: colour ? ink(colour) : undefined, background: tint };
}

/** As fields, the level and the message come first. */
export function spansOf(line: LogLine, asFields: boolean): Span[] {
  if (!asFields || !line.fields) return line.styled?.map(styled) ?? [{ text: line.text }];
  const { fields } = line;
  const first = [LEVELS, MESSAGES].map((names) => fields.find(([name]) => names.includes(name.toLowerCase())));
  const oneLine = (text: string) => text.replaceAll('\n', ' ↵ ');
  return [
    ...first.flatMap((field, at) => (field ? { text: `${oneLine(field[1])} `, kind: at ? 'bold' : '' } : [])),
    ...fields
      .filter((field) => !first.includes(field))
      .flatMap(([name, value]) => [{ text: `${name}=`, kind: 'key' }, { text: `${oneLine(value)} ` }]),
  ];
}

/** Local time, with the day if that is not today. */
export function shortTime(at: number, now: number): string {
  const date = new Date(at);
  const day = date.toDateString() === new Date(now).toDateString() ? '' : `${date.toDateString().slice(4, 10)} `;
  return `${day}${date.toTimeString().slice(0, 8)}.${String(date.getMilliseconds()).padStart(3, '0')}`;
}

/** What a filter looks for. */
export const wordsOf = (filter: string) =>
  filter
    .split(/\s+/)
    .filter((word) => !word.startsWith('!'))
    .flatMap((word) => word.split('|'))
    .filter(Boolean);

/** Without the hash that all pods of a Deployment's revision share, and without the middle of a long name. */
export const shortPod = (name: string) =>
  name.replace(/-[b-df-hj-np-tv-z2-9]{8,10}(?=-[a-z0-9]{5}$)/, '').replace(/^(.{20}).{4,}(.{6})$/, '$1…$2');
