import * as api from 'tauri-plugin-kubetend-api';
import { count, live, statusLabel } from 'tauri-plugin-kubetend-api/svelte';
import { kinds } from '../state/kinds.svelte.js';
import { notices } from '../state/notices.svelte.js';
import type { Tab } from '../state/tab.svelte.js';
import { Visit } from '../state/visit.svelte.js';

const COMMON_RESOURCES = [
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
 * Lists kinds in a tab's contexts, so that the backend caches their objects and the palette can find them by name. The
 * rows stay in the backend. Where listing all namespaces is forbidden, it lists the tab's namespaces instead.
 */
export class ObjectSearch {
  /** The latest source statuses for each pair of resource and context. */
  #statuses = $state.raw(new Map<string, (api.SourceStatus & { resource: string })[]>());
  #views: Promise<api.View | undefined>[] = [];
  #isClosed = false;
  readonly resources: string[];

  constructor(
    readonly tab: Tab,
    onlyKind?: api.Kind,
  ) {
    this.resources = onlyKind ? [onlyKind.resource] : COMMON_RESOURCES;
    const sources = tab.place.contexts.map((context) => ({ context, namespace: null }));
    for (const resource of this.resources)
      this.#open(resource, sources, resource === 'nodes' || onlyKind?.namespaced === false);
  }

  get #allSources() {
    return [...this.#statuses.values()].flat();
  }

  get #isLoading() {
    const expectedCount = this.resources.length * this.tab.place.contexts.length;
    return this.#statuses.size < expectedCount || this.#allSources.some(({ status }) => status.state === 'starting');
  }

  /** The sources that are neither live nor starting. */
  get failedSources() {
    return this.#allSources.filter(({ status }) => !['live', 'starting'].includes(status.state));
  }

  get #isLimitedToNamespaces() {
    return this.#allSources.some(({ namespace, status }) => namespace && status.state === 'live');
  }

  /** The number of cached objects. When it changes, there may be more to find. */
  get objectCount() {
    return this.#allSources.reduce((sum, { objects }) => sum + objects, 0);
  }

  /** Tells the user which kinds were searched, and which could not be listed. */
  get report(): string {
    if (this.#isLoading) return 'Searching…';
    const failures = this.#describeFailures();
    return [
      `Searched ${this.resources.map(kinds.label).join(', ')}.`,
      this.#isLimitedToNamespaces && 'Where all namespaces are forbidden, only yours.',
      failures.length && `Could not list: ${failures.join('; ')}.`,
    ]
      .filter(Boolean)
      .join(' ');
  }

  /** Returns one phrase for each reason of failure, with the kinds and contexts that it affects. */
  #describeFailures(): string[] {
    const byReason = new Map<string, { kinds: Set<string>; contexts: Set<string> }>();
    for (const { context, resource, status } of this.failedSources) {
      const reason = statusLabel(status).word.toLowerCase();
      const affected = byReason.get(reason) ?? { kinds: new Set(), contexts: new Set() };
      byReason.set(reason, affected);
      affected.kinds.add(kinds.label(resource));
      affected.contexts.add(live.labelOf(context));
    }
    return [...byReason].map(([reason, { kinds, contexts }]) => {
      const kindNames = kinds.size > 1 && kinds.size === this.resources.length ? 'any kind' : [...kinds].join(', ');
      const contextNames = contexts.size > 2 ? count(contexts.size, 'context') : [...contexts].join(', ');
      return `${kindNames} of ${contextNames} (${reason})`;
    });
  }

  close() {
    this.#isClosed = true;
    for (const view of this.#views) void view.then((view) => view?.close());
  }

  /**
   * Opens a view without rows. Unless `isLastTry` is set, a context that forbids it is retried in the tab's namespaces.
   */
  #open(resource: string, requestedSources: api.ViewSource[], isLastTry: boolean) {
    const retriedContexts = new Set<string>();
    const onFrame = ({ sources }: api.Frame) => {
      const statuses = new Map(this.#statuses);
      for (const context of new Set(sources.map((source) => source.context))) {
        if (retriedContexts.has(context)) continue;
        const contextSources = sources.filter((source) => source.context === context);
        const key = `${resource} ${context}`;
        const shouldRetry = !isLastTry && contextSources[0]?.status.error?.code === 'forbidden';
        const namespaceSources = shouldRetry ? this.#namespaceSources(context) : [];
        if (namespaceSources.length) {
          retriedContexts.add(context);
          statuses.delete(key);
          this.#open(resource, namespaceSources, true);
        } else {
          const withResource = contextSources.map((source) => ({ ...source, resource }));
          statuses.set(key, withResource);
        }
      }
      this.#statuses = statuses;
    };
    if (this.#isClosed) return;
    const opening = api.openView({ resource, sources: requestedSources, query: { limit: 0 } }, onFrame, {
      name: 'palette',
      keepStopped: true,
      onError: notices.showError,
    });
    this.#views.push(opening.catch((error: unknown) => void notices.showError(error)));
  }

  #namespaceSources(context: string): api.ViewSource[] {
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
