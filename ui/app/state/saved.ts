/** What is remembered of contexts: their namespaces, and the views and groups that the user has named. */

import type { ContextInfo } from 'tauri-plugin-kubetend-api';
import { live } from 'tauri-plugin-kubetend-api/parts/shared/live.svelte.js';
import type { SavedView } from './formats.js';
import { notices } from './notices.svelte.js';
import { stored } from './stored.svelte.js';
import { renamedPlace, type Renamed } from './visit.svelte.js';

export interface Group {
  name: string;
  contexts: string[];
  isSaved?: boolean;
}

/** With `item` in place of the one called `name`, or at the end. Without `item`, that one is taken out. */
function withNamed<Item extends { name: string }>(items: Item[], name: string, item?: Item): Item[] {
  const index = items.findIndex((other) => other.name === name);
  return items.toSpliced(index < 0 ? items.length : index, 1, ...(item ? [item] : []));
}

export const namespacesOf = (context: string) =>
  stored.namespaces.value.contexts.find(({ id }) => id === context)?.namespaces ?? null;

export function rememberNamespaces(ids: string[], namespaces: string[] | null) {
  stored.namespaces.update(({ contexts }) => ({
    contexts: [
      ...contexts.filter(({ id }) => !ids.includes(id)),
      ...(namespaces ? ids.map((id) => ({ id, namespaces })) : []),
    ],
  }));
}

export const saveView = (view: SavedView) =>
  stored.views.update(({ views }) => ({ views: withNamed(views, view.name, view) }));

export function deleteView(view: SavedView) {
  stored.views.update(({ views }) => ({ views: withNamed(views, view.name) }));
  notices.tell(`Deleted the view ${view.name}.`, () => saveView(view));
}

export const saveGroup = ({ name, contexts }: Group) =>
  stored.groups.update(({ groups }) => ({ groups: withNamed(groups, name, { name, contexts }) }));

export function deleteGroup(name: string) {
  const group = stored.groups.value.groups.find((group) => group.name === name);
  stored.groups.update(({ groups }) => ({ groups: withNamed(groups, name) }));
  notices.tell(`Deleted the group ${name}. Its contexts stay.`, () => group && saveGroup(group));
}

/** The user's own groups, then those that marks and providers make. Each has only contexts that exist. */
export function groups(): Group[] {
  const where = (name: string, belongs: (context: ContextInfo) => boolean) => ({
    name,
    contexts: live.contexts.filter(belongs).map(({ id }) => id),
  });
  const families = [...new Set(live.contexts.flatMap(({ family }) => family ?? []))].sort();
  const given = [
    where('Favourites', ({ mark }) => mark.favourite),
    where('Production', ({ production }) => production),
    ...families.map((name) => where(name, ({ family }) => family === name)),
  ];
  return [
    ...stored.groups.value.groups.map(({ name, contexts }) => ({
      name,
      contexts: contexts.filter((id) => live.byId.has(id)),
      isSaved: true,
    })),
    ...given.filter(({ contexts }) => contexts.length > 1),
  ];
}

export function renameSaved(renamed: Renamed) {
  stored.namespaces.update(({ contexts }) => {
    const taken = contexts.flatMap(({ id }) => (renamed(id) === id ? [] : renamed(id)));
    const kept = contexts.filter(({ id }) => renamed(id) !== id || !taken.includes(id));
    return { contexts: kept.map((context) => ({ ...context, id: renamed(context.id) })) };
  });
  stored.views.update(({ views }) => ({
    views: views.map((view) => ({ ...view, place: renamedPlace(view.place, renamed) })),
  }));
  stored.groups.update(({ groups }) => ({
    groups: groups.map((group) => ({ ...group, contexts: [...new Set(group.contexts.map(renamed))] })),
  }));
}
