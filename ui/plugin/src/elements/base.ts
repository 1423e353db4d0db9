import type { Failure, RowId } from '../api/index.js';
import type { Layout } from '../shared/layout.js';
import type { SourceState } from '../shared/states.js';
import type { Column } from '../table/columns.js';

/** The `detail` of each event. They bubble. */
export interface ElementEvents {
  /** The state of each source, whenever one changes. */
  'kubetend-status': SourceState[];
  /** The selected rows of a table. */
  'kubetend-select': RowId[];
  /** A row was clicked, or Enter was pressed on it. */
  'kubetend-open': RowId;
  /** A row was clicked with the middle button. */
  'kubetend-aside': RowId;
  /** The user has moved or sized a column. */
  'kubetend-layout': Layout;
  /** A right click on a row, a heading or a context. A heading that is at an end cannot move further. */
  'kubetend-menu': {
    input: MouseEvent;
    row?: RowId;
    heading?: { column: Column; moveLeft?: () => void; moveRight?: () => void };
    context?: string;
  };
  /** The user has chosen another container. Unless you cancel it, the terminal hangs up and goes there. */
  'kubetend-container': string;
  /** The user asks for a debug container. This is what `addDebugContainer` takes, but for the image. */
  'kubetend-debug': { context: string; namespace: string; pod: string; uid: string; container?: string };
  /** The user asks to log in to this context on a terminal. */
  'kubetend-login': string;
  /** A terminal's process has ended by itself. */
  'kubetend-exit': { exitCode: number };
  /** The user has clicked a context, or with `toggles` its box. If you cancel it, the choice stays. */
  'kubetend-choose': { context: string; toggles: boolean; input: Event };
  /** The contexts that a picker's search finds. Null if there is no search. */
  'kubetend-search': string[] | null;
  /** The chosen contexts of a picker. */
  'kubetend-change': string[];
  /** Something that the user asked for has failed, and the element does not show it. */
  'kubetend-error': Failure;
  /** Something for the user to read, such as where a log was saved. */
  'kubetend-notice': string;
}

/** Returns false if the event was cancelled. */
export type Emit = <Name extends keyof ElementEvents>(name: Name, detail: ElementEvents[Name]) => boolean;

/** What an element gives its component, beside what it has read. */
export interface Link<Handle = never> {
  emit: Emit;
  /** The words of the attribute `offers`. */
  offers: string[];
  /** Takes what the element's properties and methods work on. */
  expose: (handle: Handle) => void;
}

type CustomEvents = { [Name in keyof ElementEvents]: CustomEvent<ElementEvents[Name]> };

declare global {
  // eslint-disable-next-line @typescript-eslint/no-empty-object-type -- only an interface merges
  interface GlobalEventHandlersEventMap extends CustomEvents {}
}

export function define(tag: string, element: CustomElementConstructor): void {
  if (!customElements.get(tag)) customElements.define(tag, element);
}
