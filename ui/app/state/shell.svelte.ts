import type { Change, ChangeRecord, RowId, Target, UnfinishedDrain } from 'tauri-plugin-kubetend-api';
import { setZoom } from './backend.js';
import { notices } from './notices.svelte.js';
import { save, stored } from './stored.svelte.js';

export interface MenuItem {
  label: string;
  /** A key, or a state. */
  hint?: string;
  /** Shown by its name and colour in place of the label. */
  context?: string;
  checked?: boolean;
  /** Why it cannot be chosen now. */
  unavailable?: string;
  run?: () => unknown;
  submenu?: Sections;
}

/** Runs of items, with a rule between each two. */
export type Sections = MenuItem[][];

export interface Menu {
  label: string;
  /** Those with a name are made from the table of actions. */
  of: 'app' | 'rows' | 'changes' | 'tabs' | Sections;
  x: number;
  y: number;
}

export interface Asked {
  action: Exclude<Change['action'], 'apply' | 'edit' | 'undo'>;
  /** What the button says. */
  verb: string;
  resource: string;
  rows: RowId[];
  /** The drain whose options the new one starts with. */
  continued?: UnfinishedDrain;
}

export type Region = 'sidebar' | 'table' | 'pane' | 'dock';

const ZOOMS = [0.7, 0.8, 0.9, 1, 1.1, 1.25, 1.5, 1.75, 2];

/** What is open around the tabs. */
class Shell {
  dialog = $state<
    | 'palette'
    | 'keys'
    | 'namespaces'
    | 'columns'
    | 'view'
    | 'group'
    | 'forward'
    | 'files'
    | 'selector'
    | 'change'
    | 'undo'
    | 'compare'
  >();
  /** The object that the dialog is about. */
  subject?: { resource: string; id: RowId; container?: string };
  /** The change that the dialog is about. */
  asked?: Asked;
  /** The change that the dialog is to undo. */
  undone?: ChangeRecord;
  compared?: { left: Target; right: Target };
  /** What the palette opens with. */
  typed = '';
  menu = $state.raw<Menu>();
  /** The context manager's page, if it is open. */
  manager = $state<'contexts' | 'sources'>();
  maximised = $state<'pane' | 'dock'>();
  /** Where the focus is, or was before a menu or a dialog took it. */
  region = $state<Region>('table');
  followCurrent = $state(false);
  zoom = $derived(stored.sizes.value.zoom ?? 1);
  version = '';
  logFile?: string;
  downloads = '';
  hasOwnFiles = false;

  /** Takes away whatever lies over the table. */
  uncover() {
    this.manager = this.maximised = undefined;
  }

  showManager(page: Shell['manager']) {
    [this.manager, this.maximised] = [page, undefined];
  }

  openAbout(dialog: 'forward' | 'files', subject: Shell['subject']) {
    [this.subject, this.dialog] = [subject, dialog];
  }

  openComparison(left: Target, right: Target) {
    [this.compared, this.dialog] = [{ left, right }, 'compare'];
  }

  openPalette(typed = '') {
    [this.dialog, this.typed] = ['palette', typed];
  }

  /** Opens a menu at the pointer, or under an element. */
  openMenu(label: string, of: Menu['of'], at: MouseEvent | Element | DOMRect | null) {
    if (at instanceof MouseEvent) at.preventDefault();
    const box = at instanceof Element ? at.getBoundingClientRect() : at instanceof DOMRect ? at : undefined;
    const [x, y] = at instanceof MouseEvent ? [at.clientX, at.clientY] : [box?.left ?? 0, box?.bottom ?? 0];
    this.menu = { label, of, x, y };
  }

  setFollowCurrent(follow: boolean) {
    save('followCurrent', (this.followCurrent = follow));
  }

  /** One step in or out, or with 0 back to the actual size. */
  stepZoom(by: -1 | 0 | 1) {
    const next = by > 0 ? ZOOMS.find((zoom) => zoom > this.zoom) : ZOOMS.findLast((zoom) => zoom < this.zoom);
    const zoom = by ? (next ?? this.zoom) : 1;
    stored.sizes.update(() => ({ zoom }));
    setZoom(zoom).catch(notices.fail);
  }
}

export const shell = new Shell();
