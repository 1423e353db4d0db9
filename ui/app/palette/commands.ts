/** What the palette offers. */

import type { Found, Kind } from 'tauri-plugin-kubetend-api';
import { count } from 'tauri-plugin-kubetend-api/parts/shared/format.js';
import { live } from 'tauri-plugin-kubetend-api/parts/shared/live.svelte.js';
import { fits, type Scope } from '../actions/action.js';
import { ACTIONS, itemOf } from '../actions/index.js';
import { grouped, kindLabel } from '../shell/groups.js';
import { kinds } from '../state/kinds.svelte.js';
import { groups } from '../state/saved.js';
import { stored } from '../state/stored.svelte.js';
import type { Tab } from '../state/tab.svelte.js';
import { Visit } from '../state/visit.svelte.js';

export interface Command {
  /** The first is shown, and all are searched. */
  names: string[];
  hint: string;
  /** Shown by its name and colour: in place of the name, or with `isObject` beside it. */
  context?: string;
  isObject?: boolean;
  key?: string;
  unavailable?: string;
  /** For a place, which may open in a new tab. */
  go?: (tab: Tab) => unknown;
  /** What Shift-Enter does instead. */
  tick?: (tab: Tab) => unknown;
  run?: () => unknown;
  /** Whether the palette stays open. */
  stays?: boolean;
}

const namesOf = (kind: Kind) => [kindLabel(kind), kind.kind, kind.resource, ...kind.shortNames];
const kindsOf = (tab: Tab) => grouped(tab.kinds.all).flatMap((group) => group.kinds);

export function places(tab: Tab): Command[] {
  return [
    ...stored.views.value.views.map((view) => ({
      names: [view.name, `view ${view.name}`],
      hint: 'saved view',
      go: (tab: Tab) => tab.show(Visit.of(view)),
    })),
    ...kindsOf(tab).map((kind) => ({
      names: namesOf(kind),
      hint: [...kind.shortNames, kind.group || 'core'].join(' · '),
      go: (tab: Tab) => tab.openKind(kind),
    })),
    ...live.contexts.map(({ id, name, label, family }) => ({
      names: [label, name, id, `context ${label}`],
      hint: family ? `${family} context` : 'context',
      context: id,
      go: (tab: Tab) => tab.chooseContext(id),
      tick: (tab: Tab) => tab.toggleContext(id),
    })),
    ...groups().map(({ name, contexts }) => ({
      names: [name, `group ${name}`],
      hint: `group of ${count(contexts.length, 'context')}`,
      unavailable: contexts.length ? undefined : 'None of its contexts is in the kubeconfig',
      go: (tab: Tab) => tab.openGroup(contexts),
      tick: (tab: Tab) => tab.toggleGroup(contexts),
    })),
  ];
}

export function actions(scope: Scope): Command[] {
  const { visit, table } = scope.tab;
  const sorts = (table?.columns ?? []).map(({ id, title }) => ({
    names: [`Sort by ${title}`],
    hint: visit.order?.column === id ? (visit.order.descending ? 'now descending' : 'now ascending') : '',
    run: () => visit.sortBy(id),
  }));
  const fixed = ACTIONS.filter((action) => fits(action, scope)).map((action) => {
    const { label, hint, checked, unavailable, run } = itemOf(action, scope);
    return { names: [label], hint: checked ? 'on' : '', key: hint, unavailable, run };
  });
  return [...sorts, ...fixed];
}

/** The kind that the first word of `pods shop` names, and the other words. */
export function split(tab: Tab, search: string): { kind?: Kind; rest: string } {
  const [first, ...others] = search.trim().split(/\s+/);
  const isCalled = (kind: Kind) => namesOf(kind).some((name) => name.toLowerCase() === first?.toLowerCase());
  const kind = others.length ? kindsOf(tab).find(isCalled) : undefined;
  return { kind, rest: kind ? others.join(' ') : search.trim() };
}

/**
 * `pods shop` is the namespace shop, as in k9s, unless `namespaces` shows that there is none. Then
 * come the same words as a filter.
 */
export function narrowed(kind: Kind, rest: string, namespaces?: Set<string>): Command[] {
  const [title, { resource, namespaced }] = [kindLabel(kind), kind];
  const namespace = rest.replace(/^-n /, '');
  const isAll = ['all', '-A'].includes(rest);
  const inNamespace = {
    names: [`${title} in ${isAll ? 'all namespaces' : namespace}`],
    hint: 'namespace',
    go: (tab: Tab) => tab.chooseNamespaces(isAll ? [] : [namespace], kind),
  };
  const filtered = {
    names: [`${title} that match ${rest}`],
    hint: 'filter',
    go: (tab: Tab) => tab.show(Object.assign(new Visit({ ...tab.place, resource, namespaced }), { filter: rest })),
  };
  const mayExist = namespaces?.has(namespace) ?? /^[a-z0-9][a-z0-9-]*$/.test(namespace);
  return namespaced && (isAll || mayExist) ? [inNamespace, filtered] : [filtered];
}

export const objectCommand = ({ context, resource, namespace, name, stale }: Found): Command => ({
  names: [name],
  hint: [stale && 'stale', kinds.label(resource), namespace].filter(Boolean).join(' · '),
  context,
  isObject: true,
  go: (tab) => tab.openObject(resource, { context, namespace, name }),
});
