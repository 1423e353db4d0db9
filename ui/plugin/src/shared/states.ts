import type { SourceStatus, Status } from 'tauri-plugin-kubetend-api';
import { statusLabel } from './format.js';

/** The status of one source of an element. A source that was refused before it started has only `state` and `error`. */
export interface SourceState {
  context: string;
  status: Pick<Status, 'state' | 'error'> & Partial<Status>;
}

type Source = Pick<SourceStatus, 'context' | 'status'>;

/** Whether the user stopped this source, but not every source of its context. */
export const isOnlySourceStopped = ({ context, status }: Source, sources: Source[]) =>
  status.stopReason === 'user' &&
  sources.some((other) => other.context === context && other.status.stopReason !== 'user');

const TONES_BY_SEVERITY = ['bad', 'warning', 'done', 'good'];

/** Counts the statuses by their label, the most severe first. */
export function tally(statuses: Status[]): { word: string; tone: string; amount: number }[] {
  const states = statuses.map(statusLabel);
  return [...new Map(states.map((state) => [state.word, state])).values()]
    .map((state) => ({ ...state, amount: states.filter(({ word }) => word === state.word).length }))
    .sort((a, b) => TONES_BY_SEVERITY.indexOf(a.tone) - TONES_BY_SEVERITY.indexOf(b.tone));
}
