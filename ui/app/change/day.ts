import { dateOf } from 'tauri-plugin-kubetend-api/svelte';

/** The date, as `2026-12-31`, unless it is today's. */
export const earlierDay = (at: number, now: number) => (dateOf(at) === dateOf(now) ? undefined : dateOf(at));
