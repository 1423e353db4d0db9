import * as api from 'tauri-plugin-kubetend-api';
import { live } from 'tauri-plugin-kubetend-api/svelte';
import { kindLabel } from '../shell/kind-groups.js';
import { K9S_ALIASES } from '../palette/k9s.js';

/** Whether the watcher's API server has responded, even if only to refuse the resource. */
const hasResponded = ({ state, error, login }: api.WatcherInfo) =>
  !login && (state === 'live' || error?.code === 'forbidden' || error?.code === 'unknownResource');

/** Caches each context's API discovery. Discovery is polled rather than watched, so that it holds no stream open. */
class DiscoveryCache {
  #lists = $state.raw(new Map<string, api.KindList>());
  #byResource = $derived(new Map(this.servedBy([...this.#lists.keys()]).all.map((kind) => [kind.resource, kind])));

  /** Returns the kinds that any of these contexts serves, and the API groups whose discovery failed. */
  servedBy(contexts: string[]) {
    const lists = contexts.flatMap((context) => this.#lists.get(context) ?? []);
    return {
      all: [...new Map(lists.flatMap((list) => list.kinds.map((kind) => [kind.resource, kind]))).values()],
      brokenGroups: [...new Set(lists.flatMap((list) => list.brokenGroups))],
    };
  }

  serves = (context: string, resource: string) =>
    !!this.#lists.get(context)?.kinds.some((kind) => kind.resource === resource);

  /**
   * Finds a kind by any name that kubectl accepts: plural, kind or short name, with or without the version and the
   * group.
   */
  findByName(context: string, text: string): api.Kind | undefined {
    const [name = '', ...group] = text.split('.');
    const isInGroup = (kind: api.Kind) => [kind.group, `${kind.version}.${kind.group}`].includes(group.join('.'));
    const candidates = this.#lists.get(context)?.kinds.filter((kind) => !group.length || isInGroup(kind));
    const isAlias = ({ kind, shortNames }: api.Kind) => kind.toLowerCase() === name || shortNames.includes(name);
    return candidates?.find(({ resource }) => resource.split('.')[0] === name) ?? candidates?.find(isAlias);
  }

  /** Whether kubectl or k9s takes `name` for the resource. */
  hasName(resource: string, name: string): boolean {
    const kind = this.#byResource.get(resource);
    const names = [
      resource,
      resource.split('.')[0],
      K9S_ALIASES.get(resource),
      kind?.kind,
      ...(kind?.shortNames ?? []),
    ];
    const qualified = kind ? [`${kind.kind}.${kind.group}`] : [];
    return [...names, ...qualified].some((known) => known?.toLowerCase() === name.toLowerCase());
  }

  isScalable = (resource: string) => !!this.#byResource.get(resource)?.scalable;

  label = (resource: string) =>
    kindLabel(this.#byResource.get(resource) ?? { resource, kind: resource.charAt(0).toUpperCase() });

  /** Filters the contexts down to those that are being watched and whose server has responded. */
  reachable = (contexts: string[]) =>
    contexts.filter((context) => !live.isStopped(context) && live.watchersOf(context).some(hasResponded));

  load(contexts: string[], refresh: boolean) {
    for (const context of this.reachable(contexts)) {
      // The error is ignored, because the view already shows why a cluster does not respond.
      api.listKinds(context, refresh, { background: true }).then(
        (list) => this.#store(context, list),
        () => {},
      );
    }
  }

  #store(context: string, list: api.KindList) {
    if (JSON.stringify(list) === JSON.stringify(this.#lists.get(context))) return;
    this.#lists = new Map([...this.#lists, [context, list] as const].filter(([id]) => live.byId.has(id)));
  }
}

export const kinds = new DiscoveryCache();
