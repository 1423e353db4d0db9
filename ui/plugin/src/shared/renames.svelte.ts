import { on } from '../api/index.js';
import { live } from './live.svelte.js';

/** Gives the id that a context has now, from the one that it had when the calling component was made. */
export function followRenames(): (id: string) => string {
  let steps = $state.raw<Map<string, string>[]>([]);
  $effect(() => {
    const listening = on('contexts-changed', async ({ renamed }) => {
      if (!renamed.length) return;
      await live.refreshContexts();
      steps = [...steps, new Map(renamed.map(({ from, to }) => [from, to]))];
    });
    return () => void listening.then((stop) => stop());
  });
  return (first) => steps.reduce((id, step) => step.get(id) ?? id, first);
}
