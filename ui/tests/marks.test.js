import { expect, test } from 'vitest';
import { marksOf } from '../app/usage/marks.js';

test('a restart that both Prometheus and the cluster know is marked once', () => {
  const charts = { times: [0, 15_000, 900_000], marks: [{ at: 60_000, pod: 'a', container: 'c', isOomKill: true }] };
  const moment = (at, kind, name) => ({ at, kind, target: { name }, subject: name, text: '' });
  const moments = [
    moment(50_000, 'restart', 'a'),
    moment(40_000, 'restart', 'b'),
    moment(1, 'rollout'),
    moment(-1, 'rollout'),
  ];
  expect(marksOf(charts, moments).map(({ at, kind }) => `${at} ${kind}`)).toEqual([
    '60000 oomKill',
    '40000 restart',
    '1 rollout',
  ]);
});
