import type { KubeObject, RowId } from 'tauri-plugin-kubetend-api';
import { Watch } from './watch.svelte.js';

/** Watches one object while the calling component is mounted. `last` keeps its last state after it is deleted. */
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
