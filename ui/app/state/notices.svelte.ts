import { copy } from 'tauri-plugin-kubetend-api/parts/shared/clipboard.js';
import { messageOf } from 'tauri-plugin-kubetend-api/parts/shared/format.js';

interface Notice {
  text: string;
  undo?: () => unknown;
  isOutdated?: () => boolean;
}

const [BRIEFLY, TO_READ] = [3000, 12_000];

/** Messages that float over the window. */
class Notices {
  #all = $state.raw<Notice[]>([]);
  all = $derived(this.#all.filter(({ isOutdated }) => !isOutdated?.()));

  /** Says that what the user asked for is done. */
  confirm = (text: string) => this.#add({ text }, BRIEFLY);
  tell = (text: string, undo?: () => unknown) => this.#add({ text, undo }, TO_READ);
  /** Goes early if what it says is no longer so. */
  tellUntil = (isOutdated: () => boolean, text: string) => this.#add({ text, isOutdated }, TO_READ);
  fail = (error: unknown) => this.tell(messageOf(error));
  /** Stays until it is dismissed. */
  warn = (text: string, undo?: () => unknown) => this.#add({ text, undo });

  dismiss(notice: Notice) {
    this.#all = this.#all.filter((other) => other !== notice);
  }

  #add(notice: Notice, time?: number) {
    const others = this.all.filter(({ text, undo }) => undo || text !== notice.text);
    // One with an Undo may hold the only copy of a text.
    this.#all = [...others.filter(({ undo }, index) => undo || index >= others.length - 3), notice];
    if (time) setTimeout(() => this.dismiss(notice), time);
  }
}

export const notices = new Notices();

export const copyWithNotice = (text: string, what: string) =>
  copy(text).then(() => notices.confirm(`Copied ${what}`), notices.fail);
