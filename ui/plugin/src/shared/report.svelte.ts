import { untrack } from 'svelte';

/** Calls `send` whenever what `read` gives is another value, for as long as the calling component lasts. */
export function report<Value>(read: () => Value | undefined, send: (value: Value) => void): void {
  const text = $derived(JSON.stringify(read()) as string | undefined);
  $effect(() => {
    if (text) untrack(() => send(JSON.parse(text) as Value));
  });
}
