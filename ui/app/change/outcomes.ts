/** What became of the objects of a commit, in words. */

import type { ChangeRecord, Effect, ObjectResult, Outcome, ProgressState } from 'tauri-plugin-kubetend-api';
import { count, number } from 'tauri-plugin-kubetend-api/svelte';

export interface Label {
  word: string;
  tone: 'good' | 'warning' | 'bad' | 'done';
}

const OUTCOMES: Record<Outcome, Label> = {
  waiting: { word: 'Waiting', tone: 'done' },
  sending: { word: 'Sending', tone: 'done' },
  made: { word: 'Done', tone: 'good' },
  notMade: { word: 'Not made', tone: 'bad' },
  unknown: { word: 'Unknown', tone: 'warning' },
  undone: { word: 'Undone', tone: 'done' },
};

const EFFECTS: Partial<Record<Effect, Label>> = {
  created: { word: 'Created', tone: 'good' },
  changed: { word: 'Changed', tone: 'good' },
  deleted: { word: 'Deleted', tone: 'good' },
  unchanged: { word: 'Unchanged', tone: 'done' },
};

export const PROGRESS: Record<ProgressState, Label> = {
  running: { word: 'Under way', tone: 'warning' },
  held: { word: 'Held up', tone: 'warning' },
  settled: { word: 'Done', tone: 'good' },
  failed: { word: 'Failed', tone: 'bad' },
  stopped: { word: 'Sent', tone: 'done' },
};

export const isPending = ({ outcome }: ObjectResult) => outcome === 'waiting' || outcome === 'sending';
export const isUnknown = ({ outcome }: ObjectResult) => outcome === 'unknown';
export const isBeingChecked = ({ checking }: ObjectResult) => checking;
export const isNotMade = ({ outcome }: ObjectResult) => outcome === 'notMade';
export const wasMade = ({ outcome }: ObjectResult) => outcome === 'made' || outcome === 'undone';
const wasChanged = (object: ObjectResult) => wasMade(object) && object.effect !== 'unchanged';

export const isDrain = ({ summary }: ChangeRecord) => summary.startsWith('drain');

export const isInProgress = ({ state, progress }: ChangeRecord) =>
  state === 'sending' || progress?.state === 'running' || progress?.state === 'held';

export function objectLabel({ outcome, effect }: ObjectResult): Label {
  const ofEffect = outcome === 'made' && effect ? EFFECTS[effect] : undefined;
  return ofEffect ?? OUTCOMES[outcome];
}

/** One label for several objects. */
export function groupLabel(objects: ObjectResult[]): Label {
  if (objects.some(isPending)) return OUTCOMES.sending;
  if (objects.some(isUnknown)) return OUTCOMES.unknown;
  if (objects.some(({ outcome }) => outcome === 'undone')) {
    const hasRest = objects.some((object) => object.outcome === 'made' && wasChanged(object));
    return hasRest ? { word: 'Partly undone', tone: 'warning' } : OUTCOMES.undone;
  }
  if (!objects.some(isNotMade)) return OUTCOMES.made;
  return objects.some(wasChanged) ? { word: 'Partly made', tone: 'bad' } : OUTCOMES.notMade;
}

export function recordLabel(record: ChangeRecord): Label {
  const label = groupLabel(record.objects);
  if (label !== OUTCOMES.made || !record.progress) return label;
  if (record.progress.state === 'stopped' && isDrain(record)) return { word: 'Stopped', tone: 'warning' };
  return PROGRESS[record.progress.state];
}

/** "6 objects: 4 changed, 1 not made, 1 unknown", or "6 objects changed". */
export function tally(objects: ObjectResult[], noun = 'object'): string {
  const counts = new Map<string, number>();
  for (const object of objects) {
    const word = (noun === 'write' ? OUTCOMES[object.outcome] : objectLabel(object)).word.toLowerCase();
    counts.set(word, (counts.get(word) ?? 0) + 1);
  }
  const all = count(objects.length, noun);
  if (counts.size === 1) return `${all} ${[...counts.keys()].join()}`;
  const parts = [...counts].map(([word, amount]) => `${number(amount)} ${word}`);
  return `${all}: ${parts.join(', ')}`;
}

/**
 * The objects of a commit's reply, with each unknown one replaced by its result in the listed record.
 * The others are kept: only the reply has an error's diff, and the listed record may be older than the reply.
 */
export function latestResults(reply: ChangeRecord, listed?: ChangeRecord): ObjectResult[] {
  return reply.objects.map((object, position) => {
    const later = listed?.objects[position];
    return isUnknown(object) && later && !isPending(later) ? later : object;
  });
}

/** The objects that the user must know about: those with an error or a warning, unknown ones first. */
export function needingAttention(objects: ObjectResult[]): ObjectResult[] {
  const others = objects.filter((object) => !isUnknown(object) && (object.error || object.warning));
  return [...objects.filter(isUnknown), ...others];
}
