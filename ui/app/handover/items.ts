/** Turns problems, changes and log lines into the items of a handover, and hides the Secrets' values in them. */

import * as api from 'tauri-plugin-kubetend-api';
import { live, timestamp, type TimeRange } from 'tauri-plugin-kubetend-api/svelte';
import { groupLabel } from '../change/outcomes.js';
import { capitalised, messageOf } from '../lib/format.js';
import { hideSecretValues } from '../state/backend.js';
import { linkTo } from './links.js';
import type { Item } from './markdown.js';

export type ChosenLine = api.LogLine & { context: string; namespace: string };

function about(target: api.Target, subject: string, range: TimeRange) {
  const { context, resource, namespace, name } = target;
  const { name: contextName = context, server = '' } = { ...live.byId.get(context) };
  const link =
    resource && name ? linkTo({ context: contextName, server, resource, namespace, name, range }) : undefined;
  return {
    context,
    namespace,
    link,
    title: `${subject} in ${[live.labelOf(context), namespace].filter(Boolean).join('/')}`,
  };
}

export function problemItems({ groups, recovered }: api.Problems, range: TimeRange): Item[] {
  const overlaps = ({ since, endedAt }: api.TroubleGroup) =>
    (since ?? 0) <= range.to && (endedAt ?? Infinity) >= range.from;
  return [...groups, ...recovered].filter(overlaps).map(({ target, kind, since, endedAt, troubles }) => ({
    ...about(target, `${kind} ${target.name}`, range),
    time: `${since ? `Since ${timestamp(since)}` : 'Start not known'}, ${endedAt ? `recovered ${timestamp(endedAt)}` : 'still open'}`,
    text: troubles
      .map(({ pods, cause, detail }) => `${[pods[0], cause].filter(Boolean).join(' ')}. ${detail}`.trim())
      .join(' '),
    block: '',
  }));
}

export function momentItems(moments: api.Moment[], range: TimeRange): Item[] {
  return moments.toReversed().map(({ at, target, subject, text, diff }) => ({
    ...about(target, subject, range),
    time: timestamp(at),
    text,
    block: diff,
    language: 'diff',
  }));
}

/** Returns one item with the outcome for each object, and then one for each diff. */
async function itemsOfChange(record: api.ChangeRecord): Promise<Item[]> {
  const time = timestamp(record.at);
  const author = record.program ? `, by ${record.program}` : '';
  const title = capitalised(`${record.summary} in ${record.contexts.map(live.labelOf).join(', ')}${author}`);
  const outcomes = record.objects.map((object) => `${object.title}: ${groupLabel([object]).word}.`).join(' ');
  const diffItem = ({ diff, ...object }: api.ObjectDiff): Item => ({
    ...object,
    time,
    text: 'The diff of that change',
    block: diff,
    language: 'diff',
  });
  const diffs = await api.listChangeDiffs(record.id);
  return [{ time, title, context: record.context, namespace: '', text: outcomes, block: '' }, ...diffs.map(diffItem)];
}

export const changeItems = async (records: api.ChangeRecord[]) =>
  (await Promise.all(records.toReversed().map(itemsOfChange))).flat();

export function logItems(lines: ChosenLine[], range: TimeRange): Item[] {
  const containerOf = ({ context, namespace, pod, container }: ChosenLine) =>
    JSON.stringify([context, namespace, pod, container]);
  const sorted = lines.toSorted((a, b) => a.at - b.at);
  const firsts = sorted.filter(
    (line, index) => sorted.findIndex((it) => containerOf(it) === containerOf(line)) === index,
  );
  return firsts.map((first) => {
    const { context, namespace, pod, container, at } = first;
    const own = sorted.filter((line) => containerOf(line) === containerOf(first));
    return {
      ...about({ context, resource: 'pods', namespace, name: pod }, `Pod ${pod}`, range),
      time: timestamp(at),
      text: `Container ${container}`,
      block: own.map(({ at, text }) => `${new Date(at).toISOString()} ${text}`).join('\n'),
    };
  });
}

/** Changes the items in place. Returns a sentence for each namespace whose Secrets could not be read. */
export async function hideSecrets(items: Item[]): Promise<string[]> {
  const placeOf = ({ context, namespace }: Item) => JSON.stringify([context, namespace]);
  const places = new Map(items.filter(({ namespace }) => namespace).map((item) => [placeOf(item), item]));
  const warnings = [];
  for (const [place, { context, namespace }] of places) {
    const own = items.filter((item) => placeOf(item) === place);
    try {
      const texts = await hideSecretValues(
        context,
        namespace,
        own.flatMap(({ text, block }) => [text, block]),
      );
      own.forEach((item, index) => Object.assign(item, { text: texts[2 * index], block: texts[2 * index + 1] }));
    } catch (error) {
      warnings.push(
        `The text from ${live.labelOf(context)}/${namespace} was not searched for its Secrets' values: ${messageOf(error)}`,
      );
    }
  }
  return warnings;
}
