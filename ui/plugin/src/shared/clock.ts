import { createSubscriber } from 'svelte/reactivity';

const tick = createSubscriber((update) => {
  const timer = setInterval(update, 1000);
  return () => clearInterval(timer);
});

/** The current time. An effect or a template that calls this runs again every second. */
export function now(): number {
  tick();
  return Date.now();
}
