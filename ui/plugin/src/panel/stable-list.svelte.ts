import { untrack } from 'svelte';

const REMOVAL_DELAY_MS = 3000;

/**
 * A list whose rows keep their positions. A removed row stays for a moment, so that the next row does not slide under
 * the pointer, and a new row is appended. Create it during component initialisation.
 */
export class StableList<Item extends { id: string }> {
  rows = $state.raw<{ item: Item; ended: boolean }[]>([]);
  #removalTimer: ReturnType<typeof setTimeout> | undefined;

  constructor(currentItems: () => Item[]) {
    $effect.pre(() => {
      const items = currentItems();
      untrack(() => this.#merge(items));
    });
    $effect(() => () => clearTimeout(this.#removalTimer));
  }

  /** Restarts the delay after which ended rows are removed. */
  postponeRemoval(): void {
    if (this.#removalTimer === undefined) return;
    clearTimeout(this.#removalTimer);
    this.#scheduleRemoval();
  }

  #merge(items: Item[]): void {
    const earlier = this.rows.map(({ item }) => ({ item, ended: true }));
    const rows = [...earlier, ...items.map((item) => ({ item, ended: false }))];
    // A `Map` keeps the position of a key's first entry and the value of its last.
    this.rows = [...new Map(rows.map((row) => [row.item.id, row])).values()];
    if (this.#removalTimer === undefined && this.rows.length > items.length) this.#scheduleRemoval();
  }

  #scheduleRemoval(): void {
    this.#removalTimer = setTimeout(() => {
      this.rows = this.rows.filter(({ ended }) => !ended);
      this.#removalTimer = undefined;
    }, REMOVAL_DELAY_MS);
  }
}
