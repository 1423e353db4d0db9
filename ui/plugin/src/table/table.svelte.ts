import { onMount } from 'svelte';
import * as api from '../api/index.js';
import { messageOf } from '../shared/format.js';
import { live } from '../shared/live.svelte.js';
import { columnsOf, type Column } from './columns.js';
import { Selection } from './selection.js';
import { getHost } from '../shared/host.js';
import type { Layout } from '../shared/layout.js';
import type { Listing } from './listing.svelte.js';

/**
 * The last frames of recently closed views. If a view's watchers are still live, the table draws its cached frame until
 * the first new one arrives.
 */
const frameCache = new Map<string, api.Frame>();
const MAX_CACHED_FRAMES = 10;
let invalidationListener: Promise<unknown> | undefined;

function invalidateFrameCache({ repointed, renamed }: api.ContextsChanged) {
  if (repointed.length || renamed.length) frameCache.clear();
}

/** Where a table's layout is kept. */
interface LayoutStore {
  readonly value: Layout;
  change(change: (layout: Layout) => Partial<Layout>): void;
}

/** Keeps the backend's view of one listing open while the component that creates it is mounted. */
export class Table {
  frame = $state.raw<api.Frame>();
  /** Whether the last query is still unanswered. */
  busy = $state(true);
  /** The error message, if the view could not be opened or has failed. */
  failure = $state('');
  /** Called after a frame is stored, and before it is drawn. */
  onframe?: (frame: api.Frame) => void;
  #view: Promise<api.View | undefined> = Promise.resolve(undefined);
  #query: Partial<api.ViewQuery> = {};

  readonly host = getHost();
  readonly listing: Listing;
  readonly layout: LayoutStore;
  readonly selection: Selection = new Selection(this);
  // The columns pass through JSON, so that a frame with the same columns does not recreate the cells.
  #columnsJson: string;
  /** All columns in the user's order, including hidden ones. */
  readonly columns: Column[];

  constructor(listing: Listing, layout: LayoutStore) {
    this.listing = listing;
    this.layout = layout;
    this.#columnsJson = $derived(JSON.stringify(this.frame ? columnsOf(this.frame, listing, layout.value) : []));
    this.columns = $derived(JSON.parse(this.#columnsJson) as Column[]);
    const cached = frameCache.get(this.#cacheKey());
    const isLive = ({ watcher }: api.SourceStatus) =>
      live.watchers.some(({ id, state }) => id === watcher && state === 'live');
    if (cached?.sources.every(isLive)) this.frame = cached;

    onMount(() => {
      this.open();
      invalidationListener ??= api.on('contexts-changed', invalidateFrameCache).catch(this.host.showError);
      return () => this.#close();
    });
  }

  #cacheKey() {
    const { arrangement, sources, offset } = this.listing;
    return JSON.stringify([arrangement, sources, offset, this.layout.value.labels, this.layout.value.customColumns]);
  }

  open() {
    const { place, sources } = this.listing;
    const onError = (error: unknown): undefined => {
      this.frame = undefined;
      this.failure = messageOf(error);
    };
    const onFrame = (frame: api.Frame) => {
      this.frame = frame;
      this.busy = frame.serial !== this.#query.serial;
      this.onframe?.(frame);
      this.selection.onFrame();
    };
    this.failure = '';
    this.#view = api
      .openView({ resource: place.resource, sources, query: this.#query }, onFrame, {
        name: 'table',
        keepStopped: true,
        onError,
      })
      .catch(onError);
  }

  query(query: Partial<api.ViewQuery>) {
    this.#query = { ...query, serial: (this.#query.serial ?? 0) + 1 };
    this.busy = true;
    void this.#view.then((view) => view?.query(this.#query));
  }

  /** Returns a row by its index, if the current frame has it. */
  rowAt = (index: number) => this.frame?.rows[index - this.frame.start];

  rows = async (which: Parameters<api.View['rows']>[0]) => {
    const view = await this.#view;
    return (await view?.rows(which)) ?? [];
  };

  resume(context?: string) {
    this.#view.then((view) => view?.resume(context)).catch(this.host.showError);
  }

  #close() {
    this.selection.close();
    const cacheKey = this.#cacheKey();
    frameCache.delete(cacheKey);
    if (this.frame && !this.busy) frameCache.set(cacheKey, { ...this.frame, shift: 0, selectedIndex: null });
    const oldestKeys = [...frameCache.keys()].slice(0, -MAX_CACHED_FRAMES);
    for (const key of oldestKeys) frameCache.delete(key);
    void this.#view.then((view) => view?.close());
  }
}
