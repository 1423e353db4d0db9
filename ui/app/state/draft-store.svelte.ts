/**
 * Persists the editors' drafts in two places. The page's session storage, which is never written to disk, holds all of
 * them so that they survive a reload. The journal holds the drafts without a Secret, so that they survive a restart.
 */

import * as v from 'valibot';
import { messageOf } from '../lib/format.js';
import { listDrafts, saveDrafts } from './backend.js';
import { Draft, DraftFormat } from './draft.svelte.js';
import { notices } from './notices.svelte.js';

/** The delay from an edit to its save, in milliseconds. A crash loses at most this much typing. */
const SAVE_DELAY_MS = 400;
const SESSION_KEY = 'drafts';

const Session = v.object({
  drafts: v.array(DraftFormat),
  /** False if only the drafts with Secrets fitted into the session storage. The others are then read from the journal. */
  isComplete: v.boolean(),
  /** The journal's drafts that are in the format of another release. The store saves them again unchanged. */
  unreadable: v.array(v.unknown()),
});

export class DraftStore {
  /** Whether the last save failed. */
  #hasFailed = $state(false);
  #drafts: Draft[] = [];
  #unreadable: unknown[] = [];
  /** The store saves nothing until it has loaded, because a save would replace drafts that it has not read. */
  #isLoaded = $state(false);
  /** The journal's current drafts as JSON, to skip a save that would change nothing. */
  #savedJson?: string;
  #saving = Promise.resolve();
  #timer?: ReturnType<typeof setTimeout>;
  #hasWarnedOfSize = false;

  /** Passes `open` the drafts from before the page's reload, or else those of earlier runs. */
  async load(open: (drafts: Draft[]) => void) {
    const parsed = v.safeParse(v.pipe(v.string(), v.parseJson(), Session), sessionStorage.getItem(SESSION_KEY));
    const session = parsed.success ? parsed.output : undefined;
    this.#unreadable = session?.unreadable ?? [];
    open(session?.drafts.map((fields) => new Draft(fields)) ?? []);
    if (!session?.isComplete) open(await this.#readJournal());
    this.#isLoaded = true;
  }

  async #readJournal(): Promise<Draft[]> {
    // The status bar shows why the journal cannot be read.
    const values = await listDrafts().catch(() => []);
    this.#savedJson = JSON.stringify(values);
    this.#unreadable = values.filter((value) => !v.is(DraftFormat, value));
    const drafts = values.flatMap((value) => (v.is(DraftFormat, value) ? new Draft(value) : []));
    for (const draft of drafts) draft.isRestored = true;
    return drafts;
  }

  /** Sets the drafts to persist, and schedules a save. An effect that calls this runs again when a draft changes. */
  setDrafts(drafts: Draft[]) {
    this.#drafts = drafts;
    if (!this.#isLoaded) return;
    this.#writeSession();
    this.#timer ??= setTimeout(() => this.flush(), SAVE_DELAY_MS);
  }

  /** Saves without the delay. The promise never rejects: `whyUnsaved` reports a failure. */
  flush(): Promise<void> {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    this.#saving = this.#saving.then(() => this.#save());
    return this.#saving;
  }

  /** Returns the reason why quitting would lose the draft, or undefined if nothing would be lost. */
  whyUnsaved(draft: Draft): string | undefined {
    if (!draft.isDirty) return undefined;
    if (draft.mayHoldSecret) return 'it may contain a Secret, which is never saved to disk';
    return this.#hasFailed ? 'it could not be saved' : undefined;
  }

  async #save() {
    if (!this.#isLoaded) return;
    const drafts = this.#drafts.filter(({ mayHoldSecret }) => !mayHoldSecret);
    const values = [...drafts.map((draft) => draft.toJSON()), ...this.#unreadable];
    const json = JSON.stringify(values);
    try {
      const skippedIndexes = json === this.#savedJson ? [] : await saveDrafts(values);
      for (const draft of skippedIndexes.flatMap((index) => drafts[index] ?? [])) draft.hasHeldSecret = true;
      this.#savedJson = skippedIndexes.length ? undefined : json;
      this.#hasFailed = false;
    } catch (error) {
      if (!drafts.length) return;
      if (!this.#hasFailed) notices.warn(`What you type in the editor is not saved: ${messageOf(error)}`);
      this.#hasFailed = true;
    }
  }

  #writeSession() {
    const tryWrite = (drafts: Draft[], isComplete: boolean) => {
      try {
        sessionStorage.setItem(SESSION_KEY, JSON.stringify({ drafts, isComplete, unreadable: this.#unreadable }));
        return true;
      } catch {
        return false;
      }
    };
    if (tryWrite(this.#drafts, true)) return;
    const secretDrafts = this.#drafts.filter(({ mayHoldSecret }) => mayHoldSecret);
    if (tryWrite(secretDrafts, false)) return;
    sessionStorage.removeItem(SESSION_KEY);
    // The warning is deferred, because the calling effect would otherwise depend on the notices.
    if (!this.#hasWarnedOfSize)
      queueMicrotask(() => notices.warn('A draft with a Secret is too large to survive a reload of the window'));
    this.#hasWarnedOfSize = true;
  }
}

export const draftStore = new DraftStore();
