import { onMount } from 'svelte';
import * as api from '../api/index.js';
import { messageOf } from '../shared/format.js';
import { live } from '../shared/live.svelte.js';
import { columnsOf, type Column } from './columns.js';
import { Selection } from './selection.js';
import { getHost } from '../shared/host.js';
import type { Layout } from '../shared/layout.js';
import type { Listing } from './listing.svelte.js';

/** How recent views looked. One whose watchers are still live is drawn from this until its first frame comes. */
const lastFrames = new Map<string, api.Frame>();
const MOST_FRAMES = 10;
let forgetting: Promise<unknown> | undefined;

function forgetFrames({ repointed, renamed }: api.ContextsChanged) {
  if (repointed.length || renamed.length) lastFrames.clear();
}

/** Where a table's layout is kept. */
interface LayoutStore {
  readonly value: Layout;
  change(change: (layout: Layout) => Partial<Layout>): void;
}

/** The backend's view of one listing, for as long as the component that makes it lasts. */
export class Table {
  frame = $state.raw<api.Frame>();
  /** Whether the last query is still unanswered. */
  busy = $state(true);
  /** Why there is no view. */
  failure = $state('');
  /** Called when a frame has been taken, before it is drawn. */
  onframe?: (frame: api.Frame) => void;
  #view: Promise<api.View | undefined> = Promise.resolve(undefined);
  #query: Partial<api.ViewQuery> = {};

  readonly host = getHost();
  readonly listing: Listing;
  readonly layout: LayoutStore;
  readonly selection: Selection = new Selection(this);
  // Through text, so that the cells are not made anew for each frame.
  #columns: string;
  /** In the user's order, the hidden ones too. */
  readonly columns: Column[];

  constructor(listing: Listing, layout: LayoutStore) {
    this.listing = listing;
    this.layout = layout;
    this.#columns = $derived(JSON.stringify(this.frame ? columnsOf(this.frame, listing, layout.value) : []));
    this.columns = $derived(JSON.parse(this.#columns) as Column[]);
    const last = lastFrames.get(this.#picture());
    const isLive = ({ watcher }: api.SourceStatus) =>
      live.watchers.some(({ id, state }) => id === watcher && state === 'live');
    if (last?.sources.every(isLive)) this.frame = last;

    onMount(() => {
      this.open();
      forgetting ??= api.on('contexts-changed', forgetFrames).catch(this.host.fail);
      return () => this.#close();
    });
  }

  #picture() {
    const { arrangement, sources, offset } = this.listing;
    return JSON.stringify([arrangement, sources, offset, this.layout.value.labels]);
  }

  open() {
    const { place, sources } = this.listing;
    const onError = (error: unknown) => void ([this.frame, this.failure] = [undefined, messageOf(error)]);
    const take = (frame: api.Frame) => {
      [this.frame, this.busy] = [frame, frame.serial !== this.#query.serial];
      this.onframe?.(frame);
      this.selection.follow();
    };
    this.failure = '';
    this.#view = api
      .openView({ resource: place.resource, sources, query: this.#query }, take, {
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

  /** A row in or near the window. */
  rowAt = (index: number) => this.frame?.rows[index - this.frame.start];

  rows = async (which: Parameters<api.View['rows']>[0]) => (await (await this.#view)?.rows(which)) ?? [];

  resume(context?: string) {
    this.#view.then((view) => view?.resume(context)).catch(this.host.fail);
  }

  #close() {
    this.selection.close();
    const picture = this.#picture();
    lastFrames.delete(picture);
    if (this.frame && !this.busy) lastFrames.set(picture, { ...this.frame, shift: 0, selectedIndex: null });
    [...lastFrames.keys()].slice(0, -MOST_FRAMES).forEach((key) => lastFrames.delete(key));
    void this.#view.then((view) => view?.close());
  }
}
