/**
 * The contexts that the user has stopped by hand. Nothing in the window contacts one until it is
 * released, by Resume or by a click on that very context.
 */
class Holds {
  #ids = new Set<string>();
  #listeners = new Set<(id: string) => void>();
  #keep?: (ids: string[]) => unknown;

  has = (id: string) => this.#ids.has(id);

  get all() {
    return [...this.#ids];
  }

  /** Takes over what the page before this one held. `keep` is to hold it for the next. */
  begin(ids: string[], keep: (ids: string[]) => unknown) {
    [this.#ids, this.#keep] = [new Set(ids), keep];
  }

  add(id: string) {
    if (!this.has(id)) this.#save([...this.#ids, id]);
  }

  /** With `resume`, whatever of this context is stopped on screen starts again. */
  release(id: string, resume = true) {
    if (this.has(id)) this.#save([...this.#ids].filter((other) => other !== id));
    if (resume) this.#listeners.forEach((listener) => listener(id));
  }

  /** Returns a function that stops listening. */
  onrelease(listener: (id: string) => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  rename(renamed: (id: string) => string) {
    if (this.#ids.size) this.#save([...this.#ids].map(renamed));
  }

  #save(ids: string[]) {
    this.#ids = new Set(ids);
    this.#keep?.(ids);
  }
}

export const holds = new Holds();
