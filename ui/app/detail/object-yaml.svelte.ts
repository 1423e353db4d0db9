import * as api from 'tauri-plugin-kubetend-api';
import type { Watch } from 'tauri-plugin-kubetend-api/svelte';

/**
 * Returns a getter for a watched object's YAML. The backend renders it from its own bytes, because a JavaScript number
 * cannot hold every integer. The YAML is fetched only while `isWanted` returns true, and the last text stays when the
 * object is deleted.
 */
export function watchYaml(watch: Watch, object: () => api.KubeObject | undefined, isWanted: () => boolean) {
  let text = $state<string>();
  $effect(() => {
    const key = watch.items.find((item) => item.object === object())?.key;
    if (!key) return;
    if (!isWanted()) {
      text = undefined;
      return;
    }
    let isCurrent = true;
    api.showCached(watch.watcher, key).then(
      (cached) => {
        if (isCurrent) text = cached?.text ?? text;
      },
      // The error is ignored, because the pane already shows that the watcher has stopped.
      () => {},
    );
    return () => (isCurrent = false);
  });
  return () => text;
}
