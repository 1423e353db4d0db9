/** Preferences. Each changes at once on screen, and is saved in the background, one at a time. */

import * as v from 'valibot';
import { messageOf } from 'tauri-plugin-kubetend-api/parts/shared/format.js';
import { recall, remember } from './backend.js';
import { FORMATS, VERSION } from './formats.js';
import { notices } from './notices.svelte.js';

/** Typing and dragging change a preference many times a second. */
const PAUSE = 250;
let saving: Promise<unknown> = Promise.resolve();
let hasWarned = false;

function enqueue(work: () => Promise<unknown>) {
  saving = saving.then(work).catch((error: unknown) => {
    if (!hasWarned) notices.fail(`Settings are not saved: ${messageOf(error)}`);
    hasWarned = true;
  });
}

/** Saves one of the preferences that have no version of their own. */
export const save = (key: 'view' | 'followCurrent', value: unknown) => enqueue(() => remember(key, value));

export const whenSaved = () => saving;

class Stored<Value extends object> {
  value: Value;
  #unsaved: ((value: Value) => Partial<Value>)[] = [];
  #savedAt = -PAUSE;

  constructor(
    readonly key: string,
    readonly format: v.GenericSchema<unknown, Value>,
  ) {
    this.value = $state.raw(v.parse(format, {}));
  }

  load(raw: unknown) {
    const value = this.#read(raw);
    if (typeof value === 'object') this.value = value;
    else if (value === 'later') notices.warn(`The stored ${this.key} are from a later release, and are left alone.`);
    else {
      enqueue(async () => {
        await remember(`${this.key}.damaged`, raw);
        await remember(this.key, null);
      });
      notices.warn(`The stored ${this.key} are damaged, and were set aside in the settings as ${this.key}.damaged.`);
    }
  }

  /** `change` is applied again to what is stored by the time of saving, so another window's changes are kept. */
  update(change: (value: Value) => Partial<Value>) {
    this.value = { ...this.value, ...change(this.value) };
    if (this.#unsaved.push(change) === 1) enqueue(() => this.#save());
  }

  async #save() {
    await new Promise((done) => setTimeout(done, this.#savedAt + PAUSE - performance.now()));
    const changes = this.#unsaved.splice(0);
    const stored = this.#read(await recall(this.key));
    if (typeof stored !== 'object') return;
    const value = changes.reduce<Value>((value, change) => ({ ...value, ...change(value) }), stored);
    await remember(this.key, { ...value, version: VERSION });
    this.#savedAt = performance.now();
    if (!this.#unsaved.length) this.value = value;
  }

  #read(raw: unknown): Value | 'later' | 'damaged' {
    if (v.is(v.object({ version: v.pipe(v.number(), v.gtValue(VERSION)) }), raw)) return 'later';
    const result = v.safeParse(this.format, raw ?? {});
    return result.success ? result.output : 'damaged';
  }
}

export const stored = {
  tabs: new Stored('tabs', FORMATS.tabs),
  layouts: new Stored('layouts', FORMATS.layouts),
  namespaces: new Stored('namespaces', FORMATS.namespaces),
  views: new Stored('views', FORMATS.views),
  groups: new Stored('groups', FORMATS.groups),
  forwards: new Stored('forwards', FORMATS.forwards),
  debug: new Stored('debug', FORMATS.debug),
  drains: new Stored('drains', FORMATS.drains),
  sizes: new Stored('sizes', FORMATS.sizes),
};
