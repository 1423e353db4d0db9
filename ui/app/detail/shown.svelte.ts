import * as api from 'tauri-plugin-kubetend-api';
import type { Watch } from 'tauri-plugin-kubetend-api/parts/shared/watch.svelte.js';

/**
 * A watched object as YAML, from the backend's own bytes, as no number here is wider than a double. It is
 * asked for only while it is wanted, and the last stays when the object goes.
 */
export function showObject(watch: Watch, object: () => api.KubeObject | undefined, isWanted: () => boolean) {
  let text = $state<string>();
  $effect(() => {
    const key = watch.items.find((item) => item.object === object())?.key;
    if (!key) return;
    if (!isWanted()) return void (text = undefined);
    let isCurrent = true;
    // If its watcher has stopped, the pane says so.
    api.showCached(watch.watcher, key).then(
      (shown) => isCurrent && (text = shown?.text ?? text),
      () => {},
    );
    return () => (isCurrent = false);
  });
  return () => text;
}
