/**
 * `tauri-plugin-kubetend-api/svelte`: the UI kit for Svelte hosts. What this file does not list is private.
 *
 * The host compiles this folder itself, so its files import only each other, Svelte, and the API by the package's name.
 * That way the kit and the host share one copy of the API, and the mock backend answers both.
 */

// Components
export { default as Banner } from './Banner.svelte';
export { default as ContextName } from './ContextName.svelte';
export { default as Dialog } from './Dialog.svelte';
export { default as Divider } from './Divider.svelte';
export { default as Icon } from './Icon.svelte';
export { default as Locked } from './Locked.svelte';
export { default as Outcome } from './Outcome.svelte';
export { default as Spans } from './Spans.svelte';
export { default as State } from './State.svelte';
export { default as StatusBanner } from './StatusBanner.svelte';
export { default as StatusBanners } from './StatusBanners.svelte';
export { default as Tabs } from './Tabs.svelte';
export { default as VirtualList } from './VirtualList.svelte';
export type { Span } from './spans.js';

// Reactive state
export { Action } from './action.svelte.js';
export { now } from './clock.js';
export { setHost, type Host } from './host.js';
export { coalesced, live } from './live.svelte.js';
export { watchObject } from './object.svelte.js';
export { Watch } from './watch.svelte.js';

// The wording and the rules that the elements use
export { age, bytes, count, number, statusLabel, unlockLabel } from './format.js';
export { dateOf, rangeLabel, setTimeZone, timeOfDay, timestamp, type TimeRange } from './time.svelte.js';
export { isProductionIn, lockIn } from './production.js';
export { podOf, titleOf } from './sources.js';
export { isOnlySourceStopped, tally } from './states.js';

// Fields of untyped objects
export { containerNames, containersOf, defaultContainer, field, list, text } from './fields.js';

// Keyboard, clipboard and text width
export { chordOf, formatChord, IS_MAC } from './chord.js';
export { copy } from './clipboard.js';
export { widthOf } from './measure.js';
