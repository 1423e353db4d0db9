/** Reads and updates the preferences that refer to contexts: their last namespaces, saved views and saved groups. */

import type { ContextInfo } from 'tauri-plugin-kubetend-api';
import { live } from 'tauri-plugin-kubetend-api/svelte';
import type { SavedView } from './formats.js';
import { notices } from './notices.svelte.js';
import { preferences } from './preferences.svelte.js';
import { renamePlaceContexts, type ContextIdMapper } from './visit.svelte.js';

export interface ContextGroup {
  name: string;
  contexts: string[];
  isSaved?: boolean;
}

/**
 * Returns a copy in which `item` replaces the entry called `name`, or is appended. Without `item`, that entry is
 * removed.
 */
function replaceByName<Item extends { name: string }>(items: Item[], name: string, item?: Item): Item[] {
  const index = items.findIndex((other) => other.name === name);
  return items.toSpliced(index < 0 ? items.length : index, 1, ...(item ? [item] : []));
}

export const rememberedNamespaces = (context: string) =>
  preferences.namespaces.value.contexts.find(({ id }) => id === context)?.namespaces ?? null;

export function rememberNamespaces(ids: string[], namespaces: string[] | null) {
  preferences.namespaces.update(({ contexts }) => ({
    contexts: [
      ...contexts.filter(({ id }) => !ids.includes(id)),
      ...(namespaces ? ids.map((id) => ({ id, namespaces })) : []),
    ],
  }));
}

export const saveView = (view: SavedView) =>
  preferences.views.update(({ views }) => ({ views: replaceByName(views, view.name, view) }));

export function deleteView(view: SavedView) {
  preferences.views.update(({ views }) => ({ views: replaceByName(views, view.name) }));
  notices.show(`Deleted the view ${view.name}.`, () => saveView(view));
}

export const saveGroup = ({ name, contexts }: ContextGroup) =>
  preferences.groups.update(({ groups }) => ({ groups: replaceByName(groups, name, { name, contexts }) }));

export function deleteGroup(name: string) {
  const group = preferences.groups.value.groups.find((group) => group.name === name);
  preferences.groups.update(({ groups }) => ({ groups: replaceByName(groups, name) }));
  notices.show(`Deleted the group ${name}. Its contexts stay.`, () => group && saveGroup(group));
}

/**
 * Returns the user's saved groups, then automatic groups for favourites, production and each provider. A group lists
 * only contexts that exist.
 */
export function contextGroups(): ContextGroup[] {
  const groupWhere = (name: string, belongs: (context: ContextInfo) => boolean) => ({
    name,
    contexts: live.contexts.filter(belongs).map(({ id }) => id),
  });
  const families = [...new Set(live.contexts.flatMap(({ family }) => family ?? []))].sort();
  const automatic = [
    groupWhere('Favourites', ({ mark }) => mark.favourite),
    groupWhere('Production', ({ production }) => production),
    ...families.map((name) => groupWhere(name, ({ family }) => family === name)),
  ];
  const saved = preferences.groups.value.groups.map(({ name, contexts }) => ({
    name,
    contexts: contexts.filter((id) => live.byId.has(id)),
    isSaved: true,
  }));
  return [...saved, ...automatic.filter(({ contexts }) => contexts.length > 1)];
}

export function renameSavedContexts(newIdOf: ContextIdMapper) {
  preferences.namespaces.update(({ contexts }) => {
    // A renamed context's entry replaces any entry that already has the new id.
    const newIds = contexts.flatMap(({ id }) => (newIdOf(id) === id ? [] : newIdOf(id)));
    const kept = contexts.filter(({ id }) => newIdOf(id) !== id || !newIds.includes(id));
    return { contexts: kept.map((context) => ({ ...context, id: newIdOf(context.id) })) };
  });
  preferences.views.update(({ views }) => ({
    views: views.map((view) => ({ ...view, place: renamePlaceContexts(view.place, newIdOf) })),
  }));
  preferences.groups.update(({ groups }) => ({
    groups: groups.map((group) => ({ ...group, contexts: [...new Set(group.contexts.map(newIdOf))] })),
  }));
}
