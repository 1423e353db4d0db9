/** Formats log lines for display. */

import type { LogLine, StyledText } from '../api/index.js';
import type { Span } from '../shared/spans.js';
import { dateOf, timeOfDay } from '../shared/time.svelte.js';

const MESSAGE_KEYS = ['msg', 'message'];
const LEVEL_KEYS = ['level', 'severity', 'lvl', 'levelname', 'log.level'];

/** Maps ANSI colours to theme colours, which are legible on both the light and the dark background. */
const ANSI_COLOURS: Record<string, string> = {
  black: 'var(--muted)',
  red: 'var(--bad)',
  green: 'var(--good)',
  yellow: 'var(--warning)',
  blue: 'var(--blue)',
  magenta: 'var(--purple)',
  cyan: 'var(--accent)',
  white: 'var(--text)',
};

function styledSpan({ text, colour, background, ...styles }: StyledText): Span {
  const cssColour = (name: string) => ANSI_COLOURS[name] ?? `color-mix(in srgb, ${name} 65%, var(--text))`;
  const classes = Object.entries(styles).flatMap(([kind, isSet]) => (isSet ? kind : []));
  const tint = background ? `color-mix(in srgb, ${cssColour(background)} 25%, transparent)` : undefined;
  return { text, kind: classes.join(' '), colour: colour ? cssColour(colour) : undefined, background: tint };
}

/** Splits a line into styled spans. With `asFields`, a JSON line shows its level and message before other fields. */
export function spansOf(line: LogLine, asFields: boolean): Span[] {
  if (!asFields || !line.fields) return line.styled?.map(styledSpan) ?? [{ text: line.text }];
  const { fields } = line;
  const findField = (names: string[]) => fields.find(([name]) => names.includes(name.toLowerCase()));
  const oneLine = (text: string) => text.replaceAll('\n', ' ↵ ');
  const level = findField(LEVEL_KEYS);
  const message = findField(MESSAGE_KEYS);
  const spans: Span[] = [];
  if (level) spans.push({ text: `${oneLine(level[1])} `, kind: '' });
  if (message) spans.push({ text: `${oneLine(message[1])} `, kind: 'bold' });
  for (const field of fields) {
    if (field === level || field === message) continue;
    const [name, value] = field;
    spans.push({ text: `${name}=`, kind: 'key' }, { text: `${oneLine(value)} ` });
  }
  return spans;
}

/** The time with its milliseconds, and with the day if that is not today. */
export function shortTime(at: number, now: number): string {
  const day = dateOf(at) === dateOf(now) ? '' : `${dateOf(at).slice(5)} `;
  return `${day}${timeOfDay(at)}.${String(new Date(at).getUTCMilliseconds()).padStart(3, '0')}`;
}

/** The words of a filter that are highlighted: all except the negated ones. */
export const highlightedWords = (filter: string) =>
  filter
    .split(/\s+/)
    .filter((word) => !word.startsWith('!'))
    .flatMap((word) => word.split('|'))
    .filter(Boolean);

/** Shortens a pod's name by dropping its pod-template-hash and, if it is still long, its middle. */
export const shortPodName = (name: string) =>
  name.replace(/-[b-df-hj-np-tv-z2-9]{8,10}(?=-[a-z0-9]{5}$)/, '').replace(/^(.{20}).{4,}(.{6})$/, '$1…$2');
