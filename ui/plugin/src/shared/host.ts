import { createContext } from 'svelte';

/** The services that a component gets from its surroundings, which are the app's window or a custom element. */
export interface Host {
  /** Reports that an action of the user has failed. */
  fail(error: unknown): void;
  /** Shows a notice to the user. */
  tell(text: string): void;
  /** Runs a context's login on a terminal. */
  logIn?(context: string): void;
}

export const [getHost, setHost] = createContext<Host>();
