/** An update this large means that more is waiting behind it. */
const BACKLOG_BYTES = 16 << 10;
/** The backlog has ended if no update arrives for this long. */
const QUIET_MS = 100;
/** A program that is still flooding this long after Ctrl-C has ignored it. */
const MAX_DISCARD_MS = 5000;
const LINE_FEED = 10;

/**
 * Discards a flood of output after Ctrl-C. Megabytes are in the network's buffers by then, and drawing them would take
 * many seconds. So this class drops all except the last update, as a local terminal discards its queue.
 */
export class FloodControl {
  #isFlooding = false;
  #discardUntil = 0;
  #lastSkipped: Uint8Array | undefined;
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(readonly draw: (data: Uint8Array) => Promise<void>) {}

  interrupt() {
    if (this.#isFlooding) this.#discardUntil = performance.now() + MAX_DISCARD_MS;
  }

  write(data: Uint8Array): Promise<void> | undefined {
    clearTimeout(this.#timer);
    this.#isFlooding = data.length >= BACKLOG_BYTES;
    if (this.#isFlooding && performance.now() < this.#discardUntil) {
      this.#lastSkipped = data;
      this.#timer = setTimeout(() => this.#flush(), QUIET_MS);
      return;
    }
    this.#flush();
    return this.draw(data);
  }

  #flush() {
    // Drawing starts at a line break, so that it does not begin inside a character or an escape sequence.
    if (this.#lastSkipped) {
      const start = Math.max(0, this.#lastSkipped.indexOf(LINE_FEED));
      void this.draw(this.#lastSkipped.subarray(start));
    }
    this.#lastSkipped = undefined;
  }
}
