import type { LogLine } from '../api/index.js';

const MAX_FIELDS = 60;
/** In characters. The last column has no limit. */
const MAX_WIDTH = 40;

/** The JSON fields that a log has shown so far, and those that the user shows as columns or filters by. */
export class Columns {
  /** The length of each field's longest value. */
  #widths = $state.raw(new Map<string, number>());
  readonly names = $derived([...this.#widths.keys()]);
  ticked = $state<string[]>([]);
  readonly shown = $derived(this.names.filter((name) => this.ticked.includes(name)));
  filters = $state.raw<[string, string][]>([]);

  /** A column only grows, so that the lines do not shift while they scroll. */
  measure(lines: LogLine[]) {
    const longer = lines
      .flatMap(({ fields }) => fields ?? [])
      .map(([name, value]) => [name, Math.min(MAX_WIDTH, Math.max(name.length, value.length))] as const)
      .filter(([name, width]) => width > (this.#widths.get(name) ?? (this.#widths.size < MAX_FIELDS ? 0 : Infinity)));
    if (!longer.length) return;
    const widestOf = (name: string) => Math.max(...longer.flatMap(([other, width]) => (other === name ? width : [])));
    this.#widths = new Map([...this.#widths, ...longer.map(([name]) => [name, widestOf(name)] as const)]);
  }

  /** Returns a CSS width. */
  widthOf = (name: string) => (name === this.shown.at(-1) ? 'auto' : `${this.#widths.get(name)}ch`);

  filterBy(name: string, value: string) {
    this.removeFilter(name);
    this.filters = [...this.filters, [name, value]];
  }

  removeFilter(name: string) {
    this.filters = this.filters.filter(([other]) => other !== name);
  }
}
