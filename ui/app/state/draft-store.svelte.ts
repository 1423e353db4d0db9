/**
 * Keeps the drafts. The page's session storage is never written to disk: it has all of them, for a reload.
 * The journal has those that hold no Secret, for the next start.
 */

import * as v from 'valibot';
import { messageOf } from 'tauri-plugin-kubetend-api/parts/shared/format.js';
import { listDrafts, saveDrafts } from './backend.js';
import { Draft, DraftFormat } from './draft.svelte.js';
import { notices } from './notices.svelte.js';

/** The most that a crash loses of what was typed, in milliseconds. */
const SAVE_DELAY = 400;
const KEY = 'drafts';

const Session = v.object({
  drafts: v.array(DraftFormat),
  /** False if only the drafts with Secrets fitted into the session storage. The others are then read from the journal. */
  isComplete: v.boolean(),
  /** The journal's drafts that are in a format of another release. They are saved again as they are. */
  unreadable: v.array(v.unknown()),
});

export class DraftStore {
  /** Whether the last save failed. */
  #hasFailed = $state(false);
  #drafts: Draft[] = [];
  #unreadable: unknown[] = [];
  /** Until then a save would replace drafts that have not been read. */
  #isLoaded = $state(false);
  /** What the journal has, as JSON. */
  #saved?: string;
  #saving = Promise.resolve();
  #timer?: ReturnType<typeof setTimeout>;
  #isTooLarge = false;

  /** The drafts of the page before its reload, or else those of earlier runs. */
  async load(open: (drafts: Draft[]) => void) {
    const parsed = v.safeParse(v.pipe(v.string(), v.parseJson(), Session), sessionStorage.getItem(KEY));
    const session = parsed.success ? parsed.output : undefined;
    this.#unreadable = session?.unreadable ?? [];
    open(session?.drafts.map((fields) => new Draft(fields)) ?? []);
    if (!session?.isComplete) open(await this.#readJournal());
    this.#isLoaded = true;
  }

  async #readJournal(): Promise<Draft[]> {
    // The status bar shows why the journal cannot be read.
    const values = await listDrafts().catch(() => []);
    this.#saved = JSON.stringify(values);
    this.#unreadable = values.filter((value) => !v.is(DraftFormat, value));
    const drafts = values.flatMap((value) => (v.is(DraftFormat, value) ? new Draft(value) : []));
    for (const draft of drafts) draft.isRestored = true;
    return drafts;
  }

  /** An effect that calls this runs again when a draft changes. */
  keep(drafts: Draft[]) {
    this.#drafts = drafts;
    if (!this.#isLoaded) return;
    this.#writeSession();
    this.#timer ??= setTimeout(() => this.flush(), SAVE_DELAY);
  }

  /** Saves now. It never rejects: `whyUnsaved` says how it went. */
  flush(): Promise<void> {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    this.#saving = this.#saving.then(() => this.#save());
    return this.#saving;
  }

  /** Why a quit would lose it, if it would. */
  whyUnsaved(draft: Draft): string | undefined {
    if (!draft.isTouched) return undefined;
    if (draft.mayHoldSecret) return 'it may hold a Secret, which is never saved to disk';
    return this.#hasFailed ? 'it could not be saved' : undefined;
  }

  async #save() {
    if (!this.#isLoaded) return;
    const drafts = this.#drafts.filter(({ mayHoldSecret }) => !mayHoldSecret);
    const values = [...drafts.map((draft) => draft.toJSON()), ...this.#unreadable];
    const json = JSON.stringify(values);
    try {
      const leftOut = json === this.#saved ? [] : await saveDrafts(values);
      for (const draft of leftOut.flatMap((position) => drafts[position] ?? [])) draft.hasHeldSecret = true;
      this.#saved = leftOut.length ? undefined : json;
      this.#hasFailed = false;
    } catch (error) {
      if (!drafts.length) return;
      if (!this.#hasFailed) notices.warn(`What you type in the editor is not saved: ${messageOf(error)}`);
      this.#hasFailed = true;
    }
  }

  #writeSession() {
    const write = (drafts: Draft[], isComplete: boolean) => {
      try {
        sessionStorage.setItem(KEY, JSON.stringify({ drafts, isComplete, unreadable: this.#unreadable }));
        return true;
      } catch {
        return false;
      }
    };
    if (write(this.#drafts, true)) return;
    const secret = this.#drafts.filter(({ mayHoldSecret }) => mayHoldSecret);
    if (write(secret, false)) return;
    sessionStorage.removeItem(KEY);
    // Outside the effect, which would otherwise depend on the notices.
    if (!this.#isTooLarge)
      queueMicrotask(() => notices.warn('A text with a Secret is too large to last through a reload of the page'));
    this.#isTooLarge = true;
  }
}

export const draftStore = new DraftStore();
