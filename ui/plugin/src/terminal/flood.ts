/** An update this large means that more is waiting behind it. */
const BACKLOG = 16 << 10;
/** With no update for this long, the backlog is through. */
const QUIET = 100;
/** A program that is still flooding this long after Ctrl-C has ignored it. */
const LONGEST = 5000;

/**
 * Megabytes of a flood are in the network's buffers when Ctrl-C is typed, and drawing them takes many
 * seconds. So they are discarded, as a local terminal discards its queue, up to the last update.
 */
export class Flood {
  #isOn = false;
  #until = 0;
  #held: Uint8Array | undefined;
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(readonly draw: (data: Uint8Array) => Promise<void>) {}

  interrupt() {
    if (this.#isOn) this.#until = performance.now() + LONGEST;
  }

  take(data: Uint8Array): Promise<void> | undefined {
    clearTimeout(this.#timer);
    this.#isOn = data.length >= BACKLOG;
    if (this.#isOn && performance.now() < this.#until) {
      this.#held = data;
      this.#timer = setTimeout(() => this.#flush(), QUIET);
      return;
    }
    this.#flush();
    return this.draw(data);
  }

  #flush() {
    // From the start of a line, so that it does not begin inside a character or an escape sequence.
    if (this.#held) void this.draw(this.#held.subarray(Math.max(0, this.#held.indexOf(10))));
    this.#held = undefined;
  }
}
