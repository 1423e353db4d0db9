// The package's subscriptions, views and errors.
import { expect, failure, LIVE, recent, some, text, until } from './expect.js';

export async function* subscription({ api, namespace }) {
  const batches = [];
  const request = { context: 'a', resource: 'configmaps', namespace };
  const subscription = await api.subscribe(request, (batch) => batches.push(batch), { name: 'mine' });
  await until(() => batches, some({ status: LIVE }));
  expect(batches[0], { reset: true, upserted: [], deleted: [], more: false, columns: [] });
  const key = `${namespace}/note`;
  yield `create configmap note --from-literal=say=hi --namespace=${namespace}`;
  await until(() => batches, some({ upserted: [{ key, object: { data: { say: 'hi' } } }] }));
  yield `delete configmap note --namespace=${namespace}`;
  await until(() => batches, some({ deleted: [key] }));
  expect(await api.listWatchers(), [{ subscribers: 1, subscriberNames: ['mine'], pinned: false }]);
  await subscription.close();
  await until(api.listWatchers, [{ subscribers: 0, idleStopAt: recent }]);
}

export async function view({ api, namespace }) {
  let frame;
  const sources = ['a', 'b'].map((context) => ({ context, namespace }));
  const query = { filter: 'web' };
  const view = await api.openView({ resource: 'pods', sources, query }, (next) => (frame = next), { name: 'mine' });
  const states = (...states) => until(() => frame, { sources: states.map((state) => ({ status: { state } })) });
  await until(() => frame, {
    total: 2,
    rows: [
      { context: 'a', name: 'web' },
      { context: 'b', name: 'web' },
    ],
  });
  view.query({ problemsOnly: true, sort: { column: '@context', descending: true }, offset: 0, limit: 40 });
  await until(() => frame, {
    rows: [
      { context: 'b', name: 'db', tone: 'bad' },
      { context: 'a', name: 'db' },
    ],
  });
  await api.stopAll();
  await states('stopped', 'stopped');
  await view.resume('b');
  await states('stopped', 'live');
  await view.resume();
  await states('live', 'live');
  expect(await api.listWatchers(), [{ subscriberNames: ['mine'] }, { subscriberNames: ['mine'] }]);
  await view.close();
  await until(api.listWatchers, [{ subscribers: 0 }, { subscribers: 0 }]);
}

export async function handlerError({ api, namespace }) {
  let caught;
  const fail = () => Promise.reject(new Error('mine'));
  await api.subscribe({ context: 'a', resource: 'pods', namespace }, fail, { onError: (error) => (caught = error) });
  await until(() => caught, { message: 'mine' });
  await until(api.listWatchers, [{ subscribers: 0 }]);
}

export async function errorClass({ api }) {
  const refusal = await failure(api.setMark('a', { favourite: true, colour: null }));
  expect(refusal, { name: 'KubetendError', code: 'notPermitted', message: text });
  expect([refusal instanceof api.KubetendError, refusal instanceof Error], [true, true]);
  expect(new api.KubetendError({ code: 'io', message: 'no room' }), { code: 'io', message: 'no room' });
}
