import type { KubeObject, RowId } from '../api/index.js';
import { Watch } from './watch.svelte.js';

/** Follows one object for as long as the component that calls this lasts. `last` stays when the object goes. */
export function watchObject(subscriber: string, resource: string, id: () => RowId) {
  const watch = new Watch(subscriber, () => {
    const { context, namespace, name } = id();
    return { context, resource, namespace, fieldSelector: `metadata.name=${name.replace(/[\\,=]/g, '\\$&')}` };
  });
  const object = () => watch.items.find((item) => item.object?.metadata.name === id().name)?.object;
  let last = $state.raw<KubeObject>();
  $effect.pre(() => {
    if (object()) last = object();
  });
  return { watch, object, last: () => last };
}
