import { on } from 'tauri-plugin-kubetend-api';
import { live } from './live.svelte.js';

/** Returns a function that maps a context's id, as it was when the calling component was created, to its current id. */
export function followRenames(): (id: string) => string {
  let renameBatches = $state.raw<Map<string, string>[]>([]);
  $effect(() => {
    const listening = on('contexts-changed', async ({ renamed }) => {
      if (!renamed.length) return;
      await live.refreshContexts();
      renameBatches = [...renameBatches, new Map(renamed.map(({ from, to }) => [from, to]))];
    });
    return () => void listening.then((stop) => stop());
  });
  return (initialId) => renameBatches.reduce((id, batch) => batch.get(id) ?? id, initialId);
}
