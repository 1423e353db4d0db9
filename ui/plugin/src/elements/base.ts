import type { Failure, RowId } from '../api/index.js';
import type { Layout } from '../shared/layout.js';
import type { SourceState } from '../shared/states.js';
import type { Column } from '../table/columns.js';

/** The `detail` of each event. All the events bubble. */
export interface ElementEvents {
  /** The state of each source, whenever one changes. */
  'kubetend-status': SourceState[];
  /** The selected rows of a table. */
  'kubetend-select': RowId[];
  /** A row was clicked, or Enter was pressed on it. */
  'kubetend-open': RowId;
  /** A row was clicked with the middle button. */
  'kubetend-aside': RowId;
  /** The user has moved or resized a column. */
  'kubetend-layout': Layout;
  /** A right click on a row, a heading or a context. The first heading has no `moveLeft`, the last no `moveRight`. */
  'kubetend-menu': {
    input: MouseEvent;
    row?: RowId;
    heading?: { column: Column; moveLeft?: () => void; moveRight?: () => void };
    context?: string;
  };
  /** The user has chosen another container. Unless you cancel the event, the terminal reconnects to that container. */
  'kubetend-container': string;
  /** The user asks for a debug container. Add an image, and pass the detail to `addDebugContainer`. */
  'kubetend-debug': { context: string; namespace: string; pod: string; uid: string; container?: string };
  /** The user asks to log in to this context on a terminal. */
  'kubetend-login': string;
  /** A terminal's process has ended by itself. */
  'kubetend-exit': { exitCode: number };
  /** The user has clicked a context, or its checkbox if `toggles` is set. Cancel it to ignore the click. */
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

/** The props that every element passes to its component, in addition to those from `read()`. */
export interface ElementProps<Handle = never> {
  emit: Emit;
  /** The words of the attribute `offers`. */
  offers: string[];
  /** The component calls this with the object to which the element's properties and methods delegate. */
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
