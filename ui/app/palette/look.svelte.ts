import * as api from 'tauri-plugin-kubetend-api';
import { count, stateOf } from 'tauri-plugin-kubetend-api/parts/shared/format.js';
import { live } from 'tauri-plugin-kubetend-api/parts/shared/live.svelte.js';
import { kinds } from '../state/kinds.svelte.js';
import { notices } from '../state/notices.svelte.js';
import type { Tab } from '../state/tab.svelte.js';
import { Visit } from '../state/visit.svelte.js';

const EVERYDAY = [
  'pods',
  'deployments.apps',
  'statefulsets.apps',
  'daemonsets.apps',
  'cronjobs.batch',
  'services',
  'ingresses.networking.k8s.io',
  'configmaps',
  'nodes',
];

/**
 * Lists kinds in a tab's contexts, so that their objects are cached and can be found by name. The
 * rows stay in the backend. Where all namespaces are forbidden, the tab's own are listed.
 */
export class Look {
  /** The latest state of each kind in each context. */
  #parts = $state.raw(new Map<string, (api.SourceStatus & { resource: string })[]>());
  #views: Promise<api.View | undefined>[] = [];
  #isClosed = false;
  readonly resources: string[];

  constructor(
    readonly tab: Tab,
    only?: api.Kind,
  ) {
    this.resources = only ? [only.resource] : EVERYDAY;
    const sources = tab.place.contexts.map((context) => ({ context, namespace: null }));
    for (const resource of this.resources)
      this.#open(resource, sources, resource === 'nodes' || only?.namespaced === false);
  }

  get #all() {
    return [...this.#parts.values()].flat();
  }

  get #isUnderWay() {
    const parts = this.resources.length * this.tab.place.contexts.length;
    return this.#parts.size < parts || this.#all.some(({ status }) => status.state === 'starting');
  }

  /** What could not be listed, or only in some namespaces. */
  get unseen() {
    return this.#all.filter(({ status }) => !['live', 'starting'].includes(status.state));
  }

  get #isPartial() {
    return this.#all.some(({ namespace, status }) => namespace && status.state === 'live');
  }

  /** Changes when there may be more to find. */
  get objects() {
    return this.#all.reduce((sum, { objects }) => sum + objects, 0);
  }

  /** What was looked through, and what could not be seen. */
  get report(): string {
    if (this.#isUnderWay) return 'Looking…';
    const { resources, unseen } = this;
    const byReason = new Map<string, { kinds: Set<string>; contexts: Set<string> }>();
    for (const { context, resource, status } of unseen) {
      const reason = stateOf(status).word.toLowerCase();
      const missed = byReason.get(reason) ?? { kinds: new Set(), contexts: new Set() };
      byReason.set(reason, missed);
      missed.kinds.add(kinds.label(resource));
      missed.contexts.add(live.name(context));
    }
    const missed = [...byReason].map(([reason, { kinds, contexts }]) => {
      const what = kinds.size > 1 && kinds.size === resources.length ? 'any kind' : [...kinds].join(', ');
      return `${what} of ${contexts.size > 2 ? count(contexts.size, 'context') : [...contexts].join(', ')} (${reason})`;
    });
    return [
      `Looked through ${resources.map(kinds.label).join(', ')}.`,
      this.#isPartial && 'Where all namespaces are forbidden, only yours.',
      unseen.length && `Not seen: ${missed.join('; ')}.`,
    ]
      .filter(Boolean)
      .join(' ');
  }

  close() {
    this.#isClosed = true;
    for (const view of this.#views) void view.then((view) => view?.close());
  }

  #open(resource: string, wanted: api.ViewSource[], isLastTry: boolean) {
    const narrowed = new Set<string>();
    const take = ({ sources }: api.Frame) => {
      const parts = new Map(this.#parts);
      for (const context of new Set(sources.map((source) => source.context))) {
        if (narrowed.has(context)) continue;
        const own = sources.filter((source) => source.context === context);
        const namespaces = !isLastTry && own[0]?.status.error?.code === 'forbidden' ? this.#namespacesOf(context) : [];
        if (namespaces.length) {
          narrowed.add(context);
          parts.delete(`${resource} ${context}`);
          this.#open(resource, namespaces, true);
        } else
          parts.set(
            `${resource} ${context}`,
            own.map((source) => ({ ...source, resource })),
          );
      }
      this.#parts = parts;
    };
    if (this.#isClosed) return;
    const opening = api.openView({ resource, sources: wanted, query: { limit: 0 } }, take, {
      name: 'palette',
      keepStopped: true,
      onError: notices.fail,
    });
    this.#views.push(opening.catch((error: unknown) => void notices.fail(error)));
  }

  #namespacesOf(context: string): api.ViewSource[] {
    const { namespaces } = this.tab.place;
    const place = {
      contexts: [context],
      resource: '',
      namespaced: true,
      namespaces: namespaces?.length ? namespaces : null,
    };
    return new Visit(place).sources.filter(({ namespace }) => namespace);
  }
}
