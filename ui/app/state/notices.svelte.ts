import { copy } from 'tauri-plugin-kubetend-api/svelte';
import { messageOf } from '../lib/format.js';

export interface Notice {
  text: string;
  undo?: () => unknown;
  isOutdated?: () => boolean;
}

const SHORT_TIMEOUT_MS = 3000;
const LONG_TIMEOUT_MS = 12_000;
/** A new notice removes older ones beyond this number, except those with an Undo. */
const MAX_OLDER_NOTICES = 3;

/** The toast messages that float over the window. */
class Notices {
  #all = $state.raw<Notice[]>([]);
  all = $derived(this.#all.filter(({ isOutdated }) => !isOutdated?.()));

  /** Briefly confirms that the user's request is done. */
  confirm = (text: string) => this.#add({ text }, SHORT_TIMEOUT_MS);
  /** Shows a message long enough to be read, with an optional Undo button. */
  show = (text: string, undo?: () => unknown) => this.#add({ text, undo }, LONG_TIMEOUT_MS);
  /** Like `show`, but the message disappears early once `isOutdated` returns true. */
  showUntil = (isOutdated: () => boolean, text: string) => this.#add({ text, isOutdated }, LONG_TIMEOUT_MS);
  showError = (error: unknown) => this.show(messageOf(error));
  /** Shows a message until the user dismisses it. */
  warn = (text: string, undo?: () => unknown) => this.#add({ text, undo });

  dismiss(notice: Notice) {
    this.#all = this.#all.filter((other) => other !== notice);
  }

  #add(notice: Notice, timeoutMs?: number) {
    const others = this.all.filter(({ text, undo }) => undo || text !== notice.text);
    // A notice with an Undo is kept, because it may hold the only copy of a discarded draft.
    const kept = others.filter(({ undo }, index) => undo || index >= others.length - MAX_OLDER_NOTICES);
    this.#all = [...kept, notice];
    if (timeoutMs) setTimeout(() => this.dismiss(notice), timeoutMs);
  }
}

export const notices = new Notices();

export const copyWithNotice = (text: string, what: string) =>
  copy(text).then(() => notices.confirm(`Copied ${what}`), notices.showError);
