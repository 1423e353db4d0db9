/** Moving the focus between the parts of the window. Each marks itself with `data-region` and `data-focus`. */

import { flushSync } from 'svelte';
import type { KubetendLog } from 'tauri-plugin-kubetend-api/log';
import { shell, type Region } from '../state/shell.svelte.js';

const REGIONS: Region[] = ['sidebar', 'table', 'pane', 'dock'];
const STREAMS = 'kubetend-log, kubetend-terminal';

const usable = (css: string) =>
  [...document.querySelectorAll<HTMLElement>(css)].find((element) => !element.closest('[inert]'));

/** A region's content if that scrolls by the keys, else its chosen tab. */
const entranceOf = (name: string) =>
  usable(`[data-focus="${name}"]`) ??
  usable(`[data-region="${name}"] [role="tabpanel"] :is([tabindex="0"], ${STREAMS})`) ??
  usable(`[data-region="${name}"] [role="tab"][aria-selected="true"]`);

export function focus(name: Region | 'filter' | 'selector', options?: FocusOptions & { focusVisible: boolean }) {
  flushSync();
  entranceOf(name)?.focus(options);
}

export function focusNext(by: number) {
  const present = REGIONS.filter(entranceOf);
  const next = present.at((present.indexOf(shell.region) + by) % present.length);
  if (next) focus(next, { focusVisible: true });
}

/** A new view leaves the focus with someone who is working down the sidebar, or along the tabs, by keyboard. */
export function mayTakeFocus() {
  const active = document.activeElement;
  const inner = active?.shadowRoot?.activeElement ?? active;
  return !(active?.matches('nav *, .tab-bar [role=tab]') && inner?.matches(':focus-visible'));
}

export function searchFieldOf(region: Region) {
  const found = usable(`[data-region="${region}"] :is(input[type="search"], ${STREAMS})`);
  return found instanceof HTMLInputElement ? found : (found as KubetendLog | undefined)?.searchField;
}

export function noteRegion({ target }: Event) {
  const name = target instanceof Element && target.closest<HTMLElement>('[data-region]')?.dataset.region;
  shell.region = REGIONS.find((region) => region === name) ?? shell.region;
}
