import type { SourceStatus, Status } from '../api/index.js';
import { stateOf } from './format.js';

/** The state of one source of an element. What was refused before it began has only these two fields. */
export interface SourceState {
  context: string;
  status: Pick<Status, 'state' | 'error'> & Partial<Status>;
}

/** Each context's status. One is live only if all its namespaces are. */
export function statusByContext(sources: Pick<SourceStatus, 'context' | 'status'>[]): Map<string, Status> {
  const statuses = new Map<string, Status>();
  for (const { context, status } of sources) {
    if ((statuses.get(context)?.state ?? 'live') === 'live') statuses.set(context, status);
  }
  return statuses;
}

type Source = Pick<SourceStatus, 'context' | 'status'>;

/** Whether it was stopped by hand, while another source of its context was not. */
export const isStoppedAlone = ({ context, status }: Source, sources: Source[]) =>
  status.stopReason === 'user' &&
  sources.some((other) => other.context === context && other.status.stopReason !== 'user');

const GRAVITY = ['bad', 'warning', 'done', 'good'];

/** How many are in each state, the gravest first. */
export function tally(statuses: Status[]): { word: string; tone: string; amount: number }[] {
  const states = statuses.map(stateOf);
  return [...new Map(states.map((state) => [state.word, state])).values()]
    .map((state) => ({ ...state, amount: states.filter(({ word }) => word === state.word).length }))
    .sort((a, b) => GRAVITY.indexOf(a.tone) - GRAVITY.indexOf(b.tone));
}
