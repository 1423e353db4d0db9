import * as api from 'tauri-plugin-kubetend-api';
import { live } from 'tauri-plugin-kubetend-api/parts/shared/live.svelte.js';
import { kindLabel } from '../shell/groups.js';

const answered = ({ state, error, login }: api.WatcherInfo) =>
  !login && (state === 'live' || error?.code === 'forbidden' || error?.code === 'unknownResource');

/** Discovery. It is polled, not watched, so that it holds no stream open. */
class Kinds {
  #lists = $state.raw(new Map<string, api.KindList>());
  #byResource = $derived(new Map(this.of([...this.#lists.keys()]).all.map((kind) => [kind.resource, kind])));

  /** What any of these contexts serves. */
  of(contexts: string[]) {
    const lists = contexts.flatMap((context) => this.#lists.get(context) ?? []);
    return {
      all: [...new Map(lists.flatMap((list) => list.kinds.map((kind) => [kind.resource, kind]))).values()],
      brokenGroups: [...new Set(lists.flatMap((list) => list.brokenGroups))],
    };
  }

  serves = (context: string, resource: string) =>
    !!this.#lists.get(context)?.kinds.some((kind) => kind.resource === resource);

  /** By any name that kubectl takes: plural, kind or short name, with or without the version and the group. */
  called(context: string, text: string): api.Kind | undefined {
    const [name = '', ...group] = text.split('.');
    const isInGroup = (kind: api.Kind) => [kind.group, `${kind.version}.${kind.group}`].includes(group.join('.'));
    const all = this.#lists.get(context)?.kinds.filter((kind) => !group.length || isInGroup(kind));
    const isAlias = ({ kind, shortNames }: api.Kind) => kind.toLowerCase() === name || shortNames.includes(name);
    return all?.find(({ resource }) => resource.split('.')[0] === name) ?? all?.find(isAlias);
  }

  isScalable = (resource: string) => !!this.#byResource.get(resource)?.scalable;

  label = (resource: string) =>
    kindLabel(this.#byResource.get(resource) ?? { resource, kind: resource.charAt(0).toUpperCase() });

  /** Those of these contexts that are being watched and have answered. */
  reachable = (contexts: string[]) =>
    contexts.filter((context) => !live.isStopped(context) && live.watchersOf(context).some(answered));

  load(contexts: string[], refresh: boolean) {
    for (const context of this.reachable(contexts)) {
      // The view itself shows why a cluster does not answer.
      api.listKinds(context, refresh, { background: true }).then(
        (list) => this.#keep(context, list),
        () => {},
      );
    }
  }

  #keep(context: string, list: api.KindList) {
    if (JSON.stringify(list) === JSON.stringify(this.#lists.get(context))) return;
    this.#lists = new Map([...this.#lists, [context, list] as const].filter(([id]) => live.byId.has(id)));
  }
}

export const kinds = new Kinds();
