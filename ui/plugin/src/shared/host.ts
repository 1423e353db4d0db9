import { createContext } from 'svelte';

/** The services that a component gets from its surroundings, which are a Svelte app or a custom element. */
export interface Host {
  /** Reports that an action of the user has failed. */
  showError(error: unknown): void;
  /** Shows a notice to the user. */
  showNotice(text: string): void;
  /** Runs a context's login on a terminal. */
  logIn?(context: string): void;
  /** Shows which RBAC rule would allow a request. `message` is the server's refusal. */
  explainForbidden?(context: string, message: string): void;
}

export const [getHost, setHost] = createContext<Host>();
