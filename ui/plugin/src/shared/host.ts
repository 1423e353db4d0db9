import { createContext } from 'svelte';

/** What surrounds a part: the app's window, or a custom element. */
export interface Host {
  /** Says that something which the user asked for has failed. */
  fail(error: unknown): void;
  tell(text: string): void;
  /** Runs a context's login on a terminal. */
  logIn?(context: string): void;
}

export const [getHost, setHost] = createContext<Host>();
