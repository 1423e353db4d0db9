import type { Failure, RowId, Status } from '../api/index.js';

/** The `detail` of each event. They bubble. */
export interface ElementEvents {
  /** The state of each source, whenever one changes. */
  'kubetend-status': { context: string; status: Pick<Status, 'state' | 'error'> & Partial<Status> }[];
  /** The selected rows of a table. */
  'kubetend-select': RowId[];
  /** A row was clicked, or Enter was pressed on it. */
  'kubetend-open': RowId;
  /** A terminal's process has ended by itself. */
  'kubetend-exit': { exitCode: number };
  /** The chosen contexts of a picker. */
  'kubetend-change': string[];
  /** Something that the user asked for has failed, and the element does not show it. */
  'kubetend-error': Failure;
  /** Something for the user to read, such as where a log was saved. */
  'kubetend-notice': string;
}

export type Emit = <Name extends keyof ElementEvents>(name: Name, detail: ElementEvents[Name]) => void;

type CustomEvents = { [Name in keyof ElementEvents]: CustomEvent<ElementEvents[Name]> };

declare global {
  // eslint-disable-next-line @typescript-eslint/no-empty-object-type -- only an interface merges
  interface GlobalEventHandlersEventMap extends CustomEvents {}
}

export function define(tag: string, element: CustomElementConstructor): void {
  if (!customElements.get(tag)) customElements.define(tag, element);
}
