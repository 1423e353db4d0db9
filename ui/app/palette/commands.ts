/** Builds the commands that the palette lists. */

import type { Found, Kind } from 'tauri-plugin-kubetend-api';
import { count, live } from 'tauri-plugin-kubetend-api/svelte';
import { appliesToKind, type ActionScope } from '../actions/action.js';
import { allActions, menuItemOf } from '../actions/index.js';
import { groupKinds, kindLabel } from '../shell/kind-groups.js';
import { kinds } from '../state/kinds.svelte.js';
import { contextGroups, rememberedNamespaces } from '../state/saved.js';
import { preferences } from '../state/preferences.svelte.js';
import { shell } from '../state/shell.svelte.js';
import type { Tab } from '../state/tab.svelte.js';
import { Visit } from '../state/visit.svelte.js';
import { K9S_ALIASES, parseArguments } from './k9s.js';
import { rank } from './rank.js';

export interface Command {
  /** The palette shows the first name and searches all of them. */
  names: string[];
  hint: string;
  /** A context id. Its name and colour replace the command's name or, with `isObject`, appear beside it. */
  context?: string;
  /** A resource whose icon is shown. */
  resource?: string;
  isObject?: boolean;
  key?: string;
  unavailable?: string;
  /** Set for a command that navigates. It receives the current tab or a new one. */
  navigate?: (tab: Tab) => unknown;
  /** Runs instead of `navigate` on Shift-Enter, to tick or untick a context or a group. */
  toggle?: (tab: Tab) => unknown;
  run?: () => unknown;
  /** Whether the palette stays open after the command has run. */
  keepsOpen?: boolean;
}

const NAMESPACE_NAME = /^[a-z0-9][a-z0-9-]*$/;
const ALL_NAMESPACES = ['all', '-A'];

const namesOf = (kind: Kind) => [
  kindLabel(kind),
  kind.kind,
  kind.resource,
  ...kind.shortNames,
  K9S_ALIASES.get(kind.resource) ?? '',
];
const kindsOf = (tab: Tab) => groupKinds(tab.kinds.all).flatMap((group) => group.kinds);

export function navigationCommands(tab: Tab): Command[] {
  return [
    ...preferences.views.value.views.map((view) => ({
      names: [view.name, `view ${view.name}`],
      hint: 'saved view',
      navigate: (tab: Tab) => tab.show(Visit.from(view)),
    })),
    ...kindsOf(tab).map((kind) => ({
      names: namesOf(kind),
      hint: [...kind.shortNames, kind.group || 'core'].join(' · '),
      resource: kind.resource,
      navigate: (tab: Tab) => tab.openKind(kind),
    })),
    ...live.contexts.map(({ id, name, label, family }) => ({
      names: [label, name, id, `context ${label}`, `ctx ${label}`],
      hint: family ? `${family} context` : 'context',
      context: id,
      navigate: (tab: Tab) => tab.chooseContext(id),
      toggle: (tab: Tab) => tab.toggleContext(id),
    })),
    ...contextGroups().map(({ name, contexts }) => ({
      names: [name, `group ${name}`],
      hint: `group of ${count(contexts.length, 'context')}`,
      unavailable: contexts.length ? undefined : 'None of its contexts is in the kubeconfig',
      navigate: (tab: Tab) => tab.openGroup(contexts),
      toggle: (tab: Tab) => tab.toggleGroup(contexts),
    })),
  ];
}

export function actionCommands(scope: ActionScope): Command[] {
  const { visit, table } = scope.tab;
  const sortHint = (column: string) => {
    if (visit.order?.column !== column) return '';
    return visit.order.descending ? 'now descending' : 'now ascending';
  };
  const sorts = (table?.columns ?? []).map(({ id, title }) => ({
    names: [`Sort by ${title}`],
    hint: sortHint(id),
    run: () => visit.sortBy(id),
  }));
  const applicable = allActions()
    .filter((action) => appliesToKind(action, scope))
    .map((action) => {
      const { label, hint, checked, unavailable, run } = menuItemOf(action, scope);
      return { names: [label, ...(action.aliases ?? [])], hint: checked ? 'on' : '', key: hint, unavailable, run };
    });
  return [...sorts, ...applicable];
}

/** Splits a search such as `pods shop` into the kind that its first word names, if any, and the other words. */
export function parseSearch(tab: Tab, search: string): { kind?: Kind; query: string } {
  const [first, ...others] = search.trim().split(/\s+/);
  const matchesFirstWord = (kind: Kind) => namesOf(kind).some((name) => name.toLowerCase() === first?.toLowerCase());
  const kind = others.length ? kindsOf(tab).find(matchesFirstWord) : undefined;
  return { kind, query: kind ? others.join(' ') : search.trim() };
}

/**
 * Builds the commands for a search such as `pods shop`. The first opens the namespace shop, as in k9s, unless
 * `namespaces` shows that it does not exist. The second uses the same words as a filter.
 */
export function kindQueryCommands(kind: Kind, query: string, namespaces?: Set<string>): Command[] {
  if (/(^|\s)[/@]|=/.test(query)) return [commandWithArguments(kind, query)];
  const title = kindLabel(kind);
  const { resource, namespaced } = kind;
  const namespace = query.replace(/^-n /, '');
  const isAll = ALL_NAMESPACES.includes(query);
  const inNamespace = {
    names: [`${title} in ${isAll ? 'all namespaces' : namespace}`],
    hint: 'namespace',
    navigate: (tab: Tab) => tab.chooseNamespaces(isAll ? [] : [namespace], kind),
  };
  const filtered = {
    names: [`${title} that match ${query}`],
    hint: 'filter',
    navigate: (tab: Tab) =>
      tab.show(Object.assign(new Visit({ ...tab.place, resource, namespaced }), { filter: query })),
  };
  const mayExist = namespaces?.has(namespace) ?? NAMESPACE_NAME.test(namespace);
  return namespaced && (isAll || mayExist) ? [inNamespace, filtered] : [filtered];
}

/** Builds the command for a search such as `pods shop /cart app=web @prod`. */
function commandWithArguments(kind: Kind, query: string): Command {
  const { resource, namespaced } = kind;
  const { words: namespace, filter, selector, context: contextName } = parseArguments(query);
  const isNamespaceValid = !namespace || ALL_NAMESPACES.includes(namespace) || NAMESPACE_NAME.test(namespace);
  const contexts = live.contexts.map(({ id, name, label }) => ({ id, names: [label, name] }));
  const context = contextName ? rank(contexts, contextName)[0]?.id : undefined;
  const contextProblem = contextName && !context ? `No context matches ${contextName}` : undefined;
  const parts = [
    kindLabel(kind),
    namespace && `in ${namespace}`,
    selector && `with ${selector}`,
    filter && `that match ${filter}`,
  ];
  return {
    names: [parts.filter(Boolean).join(' ')],
    hint: '',
    resource,
    context,
    isObject: true,
    unavailable: isNamespaceValid ? contextProblem : `“${namespace}” is not a valid namespace name`,
    navigate(tab: Tab) {
      const place = { ...tab.place, resource, namespaced };
      if (context) Object.assign(place, { contexts: [context], namespaces: rememberedNamespaces(context) });
      if (namespace) place.namespaces = ALL_NAMESPACES.includes(namespace) ? [] : [namespace];
      tab.show(Object.assign(new Visit(place), { filter, selector }));
    },
  };
}

/** Builds the commands for `ns shop`, which keeps the kind on screen and changes its namespace. */
export function namespaceCommands(query: string, namespaces?: Set<string>): Command[] {
  // The typed name is offered too while the namespaces are not known.
  const names = [...(namespaces ?? (NAMESPACE_NAME.test(query) ? [query] : []))].sort();
  const choices = [{ names: ALL_NAMESPACES, chosen: [] }, ...names.map((name) => ({ names: [name], chosen: [name] }))];
  return rank(choices, query).map(({ chosen }) => ({
    names: [chosen.length ? `Switch to the namespace ${chosen.join()}` : 'Switch to all namespaces'],
    hint: '',
    resource: 'namespaces',
    navigate: (tab: Tab) =>
      tab.chooseNamespaces(chosen, tab.place.namespaced ? undefined : { resource: 'pods', namespaced: true }),
  }));
}

/** Offers to trace a search that is a URL. */
export function urlCommands(tab: Tab, search: string): Command[] {
  const url = search.trim();
  if (!/^https?:\/\/\S+$/i.test(url) || !tab.place.contexts.length) return [];
  return [{ names: ['Trace this URL'], hint: 'from its route to its pods', run: () => shell.traceUrl(url) }];
}

export const objectCommand = ({ context, resource, namespace, name, stale }: Found): Command => ({
  names: [name],
  hint: [stale && 'stale', kinds.label(resource), namespace].filter(Boolean).join(' · '),
  context,
  resource,
  isObject: true,
  navigate: (tab) => tab.openObject(resource, { context, namespace, name }),
});
