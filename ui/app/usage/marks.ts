/** Joins the restarts that Prometheus has recorded with the rollouts and last restarts that the cluster stores. */

import type { Moment, UsageCharts } from 'tauri-plugin-kubetend-api';

export interface Mark {
  at: number;
  kind: 'rollout' | 'restart' | 'oomKill';
  text: string;
}

export const MARK_STYLES: Record<Mark['kind'], { label: string; colour: string }> = {
  rollout: { label: 'Rollout', colour: '--blue' },
  restart: { label: 'Restart', colour: '--warning' },
  oomKill: { label: 'OOM kill', colour: '--bad' },
};

/** How much later than a restart Prometheus may learn of it, apart from the chart's step. */
const SCRAPE_DELAY_MS = 120_000;

export function marksOf({ times, marks }: Pick<UsageCharts, 'times' | 'marks'>, moments: Moment[]): Mark[] {
  const [start = 0, second = start] = times;
  const isRecorded = ({ at, target }: Moment) =>
    marks.some((mark) => mark.pod === target.name && Math.abs(mark.at - at) <= second - start + SCRAPE_DELAY_MS);
  const recorded = marks.map(({ at, pod, container, isOomKill }): Mark => {
    return { at, kind: isOomKill ? 'oomKill' : 'restart', text: `${pod}/${container}` };
  });
  const stored = moments.flatMap((moment): Mark[] => {
    const { at, kind, subject, text } = moment;
    if (kind === 'rollout') return [{ at, kind, text }];
    if (kind !== 'restart' || isRecorded(moment)) return [];
    return [{ at, kind: text.includes('OOMKilled') ? 'oomKill' : 'restart', text: `${subject}: ${text}` }];
  });
  const end = times.at(-1) ?? 0;
  return [...recorded, ...stored].filter(({ at }) => at >= start && at <= end).sort((a, b) => b.at - a.at);
}
