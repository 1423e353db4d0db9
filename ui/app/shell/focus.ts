/**
 * Moves the focus between the regions of the window. A region has `data-region`, and the element that should get the
 * focus has `data-focus`.
 */

import { flushSync } from 'svelte';
import type { KubetendLog } from 'tauri-plugin-kubetend-api/log';
import { shell, type Region } from '../state/shell.svelte.js';
import type { Visit } from '../state/visit.svelte.js';

const REGIONS: Region[] = ['sidebar', 'table', 'pane', 'dock'];
const STREAM_ELEMENTS = 'kubetend-log, kubetend-terminal';

const findNotInert = (selector: string) =>
  [...document.querySelectorAll<HTMLElement>(selector)].find((element) => !element.closest('[inert]'));

/**
 * Finds the element to focus: the one marked with this name, else the region's focusable content, else its selected
 * tab.
 */
const focusTargetOf = (name: string) =>
  findNotInert(`[data-focus="${name}"]`) ??
  findNotInert(`[data-region="${name}"] [role="tabpanel"] :is([tabindex="0"], ${STREAM_ELEMENTS})`) ??
  findNotInert(`[data-region="${name}"] [role="tab"][aria-selected="true"]`);

export function focus(name: Region | 'filter' | 'selector', options?: FocusOptions & { focusVisible: boolean }) {
  flushSync();
  focusTargetOf(name)?.focus(options);
}

export function focusNext(offset: number) {
  const visibleRegions = REGIONS.filter(focusTargetOf);
  const next = visibleRegions.at((visibleRegions.indexOf(shell.focusedRegion) + offset) % visibleRegions.length);
  if (next) focus(next, { focusVisible: true });
}

/**
 * Whether a new view may take the focus. It may not while the user is moving through the sidebar or the tabs by
 * keyboard. A view that the user did not ask for leaves it in the dock or a dialog, where they may be typing.
 */
export function mayTakeFocus({ isRebuilt }: Visit) {
  const active = document.activeElement;
  if (isRebuilt && active?.closest('[data-region="dock"], dialog')) return false;
  const inner = active?.shadowRoot?.activeElement ?? active;
  return !(active?.matches('nav *, .tab-bar [role=tab]') && inner?.matches(':focus-visible'));
}

export function searchFieldOf(region: Region) {
  const found = findNotInert(`[data-region="${region}"] :is(input[type="search"], ${STREAM_ELEMENTS})`);
  return found instanceof HTMLInputElement ? found : (found as KubetendLog | undefined)?.searchField;
}

/** Records the region in which a focus or pointer event happened. */
export function trackFocusedRegion({ target }: Event) {
  const name = target instanceof Element && target.closest<HTMLElement>('[data-region]')?.dataset.region;
  shell.focusedRegion = REGIONS.find((region) => region === name) ?? shell.focusedRegion;
}
