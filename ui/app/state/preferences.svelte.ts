/**
 * The window's preferences. An update shows on screen at once, and is saved in the background. Saves run one at a time.
 */

import * as v from 'valibot';
import { messageOf } from '../lib/format.js';
import { readPreference, writePreference } from './backend.js';
import { FORMATS, VERSION } from './formats.js';
import { notices } from './notices.svelte.js';

/** The least time between two saves of a preference, which typing and dragging change many times a second. */
const SAVE_INTERVAL_MS = 250;
let saveQueue: Promise<unknown> = Promise.resolve();
let hasWarned = false;

function enqueue(work: () => Promise<unknown>) {
  saveQueue = saveQueue.then(work).catch((error: unknown) => {
    if (!hasWarned) notices.showError(`Settings are not saved: ${messageOf(error)}`);
    hasWarned = true;
  });
}

/** This preference is a plain boolean, with no `version` field. */
export const saveFollowCurrent = (follow: boolean) => enqueue(() => writePreference('followCurrent', follow));

/** Resolves when the saves that are queued so far have finished. */
export const whenSaved = () => saveQueue;

class Preference<Value extends object> {
  value: Value;
  #pendingChanges: ((value: Value) => Partial<Value>)[] = [];
  #savedAt = -SAVE_INTERVAL_MS;
  #endWait?: () => void;

  constructor(
    readonly key: string,
    readonly format: v.GenericSchema<unknown, Value>,
  ) {
    this.value = $state.raw(v.parse(format, {}));
  }

  load(raw: unknown) {
    const value = this.#parse(raw);
    if (typeof value === 'object') {
      this.value = value;
    } else if (value === 'newerVersion') {
      notices.warn(`The setting “${this.key}” is from a later release, so it is neither used nor changed.`);
    } else {
      enqueue(async () => {
        await writePreference(`${this.key}.damaged`, raw);
        await writePreference(this.key, null);
      });
      notices.warn(
        `The setting “${this.key}” was damaged and has been reset. Its old value is in the settings file as ${this.key}.damaged.`,
      );
    }
  }

  /** The save applies `change` again to what is stored by then, so that it keeps the changes of another window. */
  update(change: (value: Value) => Partial<Value>) {
    this.value = { ...this.value, ...change(this.value) };
    this.#pendingChanges.push(change);
    if (this.#pendingChanges.length === 1) enqueue(() => this.#save());
  }

  /** Lets the pending save start without waiting for the interval. */
  saveNow() {
    this.#savedAt = -SAVE_INTERVAL_MS;
    this.#endWait?.();
  }

  async #save() {
    await new Promise<void>((resolve) => {
      this.#endWait = resolve;
      setTimeout(resolve, this.#savedAt + SAVE_INTERVAL_MS - performance.now());
    });
    const changes = this.#pendingChanges.splice(0);
    this.#savedAt = performance.now();
    const stored = this.#parse(await readPreference(this.key));
    if (typeof stored !== 'object') return;
    const value = changes.reduce<Value>((value, change) => ({ ...value, ...change(value) }), stored);
    await writePreference(this.key, { ...value, version: VERSION });
    if (!this.#pendingChanges.length) this.value = value;
  }

  #parse(raw: unknown): Value | 'newerVersion' | 'damaged' {
    if (v.is(v.object({ version: v.pipe(v.number(), v.gtValue(VERSION)) }), raw)) return 'newerVersion';
    const result = v.safeParse(this.format, raw ?? {});
    return result.success ? result.output : 'damaged';
  }
}

export const preferences = {
  appearance: new Preference('appearance', FORMATS.appearance),
  keys: new Preference('keys', FORMATS.keys),
  sidebar: new Preference('sidebar', FORMATS.sidebar),
  dock: new Preference('dock', FORMATS.dock),
  tabs: new Preference('tabs', FORMATS.tabs),
  layouts: new Preference('layouts', FORMATS.layouts),
  namespaces: new Preference('namespaces', FORMATS.namespaces),
  views: new Preference('views', FORMATS.views),
  groups: new Preference('groups', FORMATS.groups),
  forwards: new Preference('forwards', FORMATS.forwards),
  debug: new Preference('debug', FORMATS.debug),
  drains: new Preference('drains', FORMATS.drains),
  sizes: new Preference('sizes', FORMATS.sizes),
};
