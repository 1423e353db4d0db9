/** Moving the focus between the parts of the window. Each marks itself with `data-region` and `data-focus`. */

import { flushSync } from 'svelte';
import { shell, type Region } from '../state/shell.svelte.js';

const REGIONS: Region[] = ['sidebar', 'table', 'pane', 'dock'];

const usable = (css: string) =>
  [...document.querySelectorAll<HTMLElement>(css)].find((element) => !element.closest('[inert]'));

/** A region's content if that scrolls by the keys, else its chosen tab. */
const entranceOf = (name: string) =>
  usable(`[data-focus="${name}"]`) ??
  usable(`[data-region="${name}"] [role="tabpanel"] [tabindex="0"]`) ??
  usable(`[data-region="${name}"] [role="tab"][aria-selected="true"]`);

export function focus(name: Region | 'filter' | 'selector') {
  flushSync();
  entranceOf(name)?.focus();
}

export function focusNext(by: number) {
  const present = REGIONS.filter(entranceOf);
  const next = present.at((present.indexOf(shell.region) + by) % present.length);
  if (next) focus(next);
}

/** A new view leaves the focus with someone who is working down the sidebar, or along the tabs, by keyboard. */
export const mayTakeFocus = () => !document.activeElement?.matches(':is(nav *, .tab-bar [role=tab]):focus-visible');

export const searchFieldOf = (region: Region) =>
  usable(`[data-region="${region}"] input[type="search"]`) as HTMLInputElement | undefined;

export function noteRegion({ target }: Event) {
  const name = target instanceof Element && target.closest<HTMLElement>('[data-region]')?.dataset.region;
  shell.region = REGIONS.find((region) => region === name) ?? shell.region;
}
