import { expect, test } from 'vitest';
import { confirmationOf } from '../app/change/confirmation.js';
import { earlierDay } from '../app/change/day.js';
import { groupLabel, latestResults, recordLabel, tally } from '../app/change/outcomes.js';
import { namespaceMismatch } from '../app/editor/namespaces.js';

/** `made:created`, `unknown`. */
const objects = (...results) =>
  results.map((result) => {
    const [outcome, effect = null] = result.split(':');
    return { outcome, effect };
  });

test.each([
  [['made:deleted', 'made:deleted'], 'Done', '2 objects deleted'],
  [['made:created', 'made:unchanged'], 'Done', '2 objects: 1 created, 1 unchanged'],
  [['made:changed', 'notMade'], 'Partly made', '2 objects: 1 changed, 1 not made'],
  [['made:unchanged', 'notMade'], 'Not made', '2 objects: 1 unchanged, 1 not made'],
  [['made:deleted', 'notMade', 'unknown'], 'Unknown', '3 objects: 1 deleted, 1 not made, 1 unknown'],
  [['unknown', 'sending', 'waiting', 'waiting'], 'Sending', '4 objects: 1 unknown, 1 sending, 2 waiting'],
  [['undone:created', 'made:unchanged', 'notMade'], 'Undone', '3 objects: 1 undone, 1 unchanged, 1 not made'],
  [['undone:created', 'made:changed'], 'Partly undone', '2 objects: 1 undone, 1 changed'],
])('%j is %s', (results, word, counts) => {
  expect([groupLabel(objects(...results)).word, tally(objects(...results))]).toEqual([word, counts]);
});

test('progress speaks for a record only if all of it was made', () => {
  const word = (summary, state, ...results) =>
    recordLabel({ summary, progress: { state }, objects: objects(...results) }).word;
  expect(word('scale', 'settled', 'made:changed', 'notMade')).toBe('Partly made');
  expect(word('scale', 'stopped', 'made:changed')).toBe('Sent');
  expect(word('drain Node a', 'stopped', 'made:changed')).toBe('Stopped');
});

test('the list settles what the reply left unknown, and an older list takes nothing back', () => {
  const reply = { objects: [{ outcome: 'notMade', error: { diff: '@@' } }, ...objects('unknown')] };
  expect(latestResults(reply)).toEqual(reply.objects);
  expect(latestResults(reply, { objects: objects('waiting', 'sending') })).toEqual(reply.objects);
  expect(latestResults(reply, { objects: objects('notMade', 'made:created') })).toEqual([
    reply.objects[0],
    ...objects('made:created'),
  ]);
});

test.each([
  [['lab:'], undefined],
  [['lab:shop', 'prod:'], 'shop'],
  [['lab:a', 'lab:b', 'lab:c'], 'a b c'],
  [['lab:a', 'lab:b', 'lab:c', 'lab:d', 'lab:'], '4 changes in LAB'],
  [['lab:data', 'lab:data'], '2 changes in LAB'],
  [['lab:shop', 'prod:shop'], '2 changes in 2 contexts'],
])('%j is confirmed by %j', (asked, phrase) => {
  const previews = asked.map((it) => ({ context: it.split(':')[0], confirm: it.split(':')[1] || null }));
  expect(confirmationOf(previews, (id) => id.toUpperCase())?.phrase).toBe(phrase);
});

test('only another day than today has a date', () => {
  const at = new Date(2026, 0, 9, 23, 59).getTime();
  expect([earlierDay(at, at + 1000), earlierDay(at, at + 120_000)]).toEqual([undefined, '2026-01-09']);
});

test('objects that name no namespace are pointed out only if the table shows another than they go to', () => {
  const unnamed = { namespace: 'default', omitsNamespace: true };
  const named = (namespace) => ({ namespace, omitsNamespace: false });
  const mismatch = (viewed, ...objects) => namespaceMismatch({ objects }, viewed);
  for (const viewed of [null, [], ['default', 'shop']]) expect(mismatch(viewed, unnamed)).toBeUndefined();
  expect(mismatch(['shop'], named(null), unnamed)).toEqual({ namespace: 'default', objects: 1, named: [] });
  expect(mismatch(['shop'], named('default'), unnamed)).toEqual({
    namespace: 'default',
    objects: 1,
    named: ['default'],
  });
  expect(mismatch(['shop'], named('default'))).toBeUndefined();
});
