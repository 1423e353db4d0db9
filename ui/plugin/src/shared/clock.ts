import { createSubscriber } from 'svelte/reactivity';

const tick = createSubscriber((update) => {
  const timer = setInterval(update, 1000);
  return () => clearInterval(timer);
});

/** The time. Whatever reads it is drawn again every second. */
export function now(): number {
  tick();
  return Date.now();
}
