import { untrack } from 'svelte';

/**
 * Calls `send` with the value of `read`, at first and whenever its JSON changes, while the calling component is
 * mounted. An undefined value is skipped.
 */
export function onValueChange<Value>(read: () => Value | undefined, send: (value: Value) => void): void {
  const json = $derived(JSON.stringify(read()) as string | undefined);
  $effect(() => {
    if (json) untrack(() => send(JSON.parse(json) as Value));
  });
}
