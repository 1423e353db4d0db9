/** Declares the package's custom elements and their events for Svelte's type check. */

import type { KubetendContextPicker } from 'tauri-plugin-kubetend-api/context-picker';
import type { KubetendLog } from 'tauri-plugin-kubetend-api/log';
import type { ElementEvents, KubetendTable } from 'tauri-plugin-kubetend-api/table';
import type { KubetendTerminal } from 'tauri-plugin-kubetend-api/terminal';

type Handlers = { [Name in keyof ElementEvents as `on${Name}`]?: (event: CustomEvent<ElementEvents[Name]>) => void };

declare module 'svelte/elements' {
  type Tag<Element extends HTMLElement> = HTMLAttributes<Element> & Handlers & Record<string, unknown>;

  // eslint-disable-next-line @typescript-eslint/no-empty-object-type -- only an interface merges
  interface SvelteWindowAttributes extends Handlers {}

  interface SvelteHTMLElements {
    'kubetend-context-picker': Tag<KubetendContextPicker>;
    'kubetend-log': Tag<KubetendLog>;
    'kubetend-table': Tag<KubetendTable>;
    'kubetend-terminal': Tag<KubetendTerminal>;
  }
}
