import { onMount } from 'svelte';
import type { Emit } from '../elements/base.js';
import { Screen } from './screen.js';
import { emitSessionEvents, type Session } from './session.svelte.js';

/** A screen and its current session. Both last as long as the calling component. */
export class MountedSession<Request extends { context: string }> {
  readonly screen = new Screen();
  /** The component binds this to the element that holds the screen. */
  element = $state.raw<HTMLElement>();
  session = $state.raw<Session<Request>>();
  readonly #open: (screen: Screen) => Session<Request>;

  constructor(open: (screen: Screen) => Session<Request>, emit: Emit, onsearch?: () => void) {
    this.#open = open;
    onMount(() => {
      if (!this.element) return;
      const unmount = this.screen.mount(this.element, onsearch);
      this.session = open(this.screen);
      return () => {
        this.session?.close();
        this.session = undefined;
        unmount();
      };
    });
    emitSessionEvents(() => this.session, emit);
  }

  /** Ends the session, and starts another on the same screen. */
  async restart(open = this.#open) {
    await this.screen.resetModes();
    // The component may have been unmounted during the await.
    if (!this.session) return;
    this.session.close();
    this.session = open(this.screen);
    this.screen.terminal.focus();
  }
}
