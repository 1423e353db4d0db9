import type {
  Change,
  ChangeRecord,
  RowId,
  RuleAction,
  Target,
  UnfinishedDrain,
  UserAction,
  WhoCan,
  Subject,
} from 'tauri-plugin-kubetend-api';
import type { TimeRange } from 'tauri-plugin-kubetend-api/svelte';
import { setZoom } from './backend.js';
import { notices } from './notices.svelte.js';
import { preferences, saveFollowCurrent } from './preferences.svelte.js';

export interface MenuItem {
  label: string;
  /** A keyboard shortcut or a status, shown to the right of the label. */
  hint?: string;
  /** A context id. The menu shows that context's name and colour instead of the label. */
  context?: string;
  checked?: boolean;
  /** The reason why the item is disabled, if it is. */
  unavailable?: string;
  run?: () => unknown;
  submenu?: MenuSections;
}

/** Groups of items. The menu draws a separator between groups. */
export type MenuSections = MenuItem[][];

export interface Menu {
  label: string;
  /** The items, or the name of a menu that is built from the table of actions. */
  content: 'app' | 'rows' | 'changes' | 'tabs' | MenuSections;
  x: number;
  y: number;
}

/** A change that the user has requested for some rows, and that the change dialog will preview. */
export interface RequestedChange {
  action: Exclude<Change['action'], 'apply' | 'edit' | 'undo' | 'setKeys' | 'setRequests' | 'promote' | HelmAction>;
  /** The label of the dialog's confirm button. */
  verb: string;
  resource: string;
  rows: RowId[];
  /** The drain whose options the new one starts with. */
  continued?: UnfinishedDrain;
  /** For `ruleAction`, which one. */
  ruleAction?: RuleAction;
}

export type HelmAction = Extract<Change['action'], `helm${string}`>;

/** A change that the user has requested for a Helm release. */
export interface RequestedHelmChange {
  action: HelmAction;
  release: RowId;
  /** The revision that a rollback starts with. */
  revision?: number;
}

export interface RequestedAction {
  action: UserAction;
  resource: string;
  id: RowId;
  run: (container?: string) => void;
}

/** A change that needs no more options, such as one that another dialog has put together. */
export interface PreparedChange {
  title: string;
  verb: string;
  context: string;
  change: Change;
  /** The dialog to go back to if the user cancels. */
  previousDialog?: 'compare';
}

/** What the access dialog opens with. `refusedUser` is set if the server has just refused them the request. */
export type AccessQuestion = WhoCan & { subject?: Subject; refusedUser?: string };

export type ObjectDialog = 'forward' | 'files' | 'nodeShell' | 'keyForm';

export type Region = 'sidebar' | 'table' | 'pane' | 'dock';

export const ZOOM_LEVELS = [0.7, 0.8, 0.9, 1, 1.1, 1.25, 1.5, 1.75, 2];

type MenuAnchor = MouseEvent | Element | DOMRect | null;

function menuPosition(anchor: MenuAnchor): { x: number; y: number } {
  if (anchor instanceof MouseEvent) return { x: anchor.clientX, y: anchor.clientY };
  const box = anchor instanceof Element ? anchor.getBoundingClientRect() : anchor;
  return box instanceof DOMRect ? { x: box.left, y: box.bottom } : { x: 0, y: 0 };
}

/** The window's state outside the tabs: the open dialog or menu, the context manager, the focus and the zoom. */
class Shell {
  dialog = $state<
    | 'palette'
    | 'keys'
    | 'settings'
    | 'namespaces'
    | 'columns'
    | 'view'
    | 'group'
    | 'forward'
    | 'files'
    | 'nodeShell'
    | 'action'
    | 'selector'
    | 'change'
    | 'helm'
    | 'undo'
    | 'compare'
    | 'url'
    | 'keyForm'
    | 'prepared'
    | 'access'
    | 'folder'
    | 'timeRange'
    | 'handover'
    | 'link'
  >();
  /** The object of the dialog for a port-forward, a file transfer, a node shell or the form of keys. */
  dialogObject?: { resource: string; id: RowId; container?: string };
  /** The input of the change dialog. */
  requestedChange?: RequestedChange;
  /** The input of the Helm dialog. */
  requestedHelmChange?: RequestedHelmChange;
  /** The input of the dialog that comes before one of the user's actions. */
  requestedAction?: RequestedAction;
  /** The input of the undo dialog. */
  recordToUndo?: ChangeRecord;
  /** The input of the compare dialog. `ticked` has the fields that were chosen for a promotion. */
  comparison?: { left: Target; right: Target; ticked?: string[] };
  /** The URL that the dialog for tracing one opens with. */
  urlToTrace = '';
  preparedChange?: PreparedChange;
  accessQuestion?: AccessQuestion;
  /** The `kubetend://` link that the link dialog offers to open. */
  link = $state('');
  /** While it is set, logs, events, What changed and charts show only this range. */
  timeRange = $state.raw<TimeRange>();
  /** The search text that the palette opens with. */
  paletteSearch = '';
  menu = $state.raw<Menu>();
  /** The context manager's page, if it is open. */
  managerPage = $state<'contexts' | 'sources'>();
  maximised = $state<'pane' | 'dock'>();
  /** The region that has the focus, or had it before a menu or a dialog opened. */
  focusedRegion = $state<Region>('table');
  followCurrent = $state(false);
  zoom = $derived(preferences.sizes.value.zoom ?? 1);
  version = '';
  logFile?: string;
  downloads = '';
  hasKubeconfigFlag = false;

  /** Closes the context manager and restores a maximised pane or dock, so that the table is visible. */
  closeOverlays() {
    this.maximised = undefined;
    this.managerPage = undefined;
  }

  showManager(page: Shell['managerPage']) {
    this.managerPage = page;
    this.maximised = undefined;
  }

  openObjectDialog(dialog: ObjectDialog, object: Shell['dialogObject']) {
    this.dialogObject = object;
    this.dialog = dialog;
  }

  openChange(change: RequestedChange) {
    this.requestedChange = change;
    this.dialog = 'change';
  }

  openHelmChange(change: RequestedHelmChange) {
    this.requestedHelmChange = change;
    this.dialog = 'helm';
  }

  openComparison(left: Target, right: Target) {
    this.comparison = { left, right };
    this.dialog = 'compare';
  }

  openPreparedChange(change: PreparedChange) {
    this.preparedChange = change;
    this.dialog = 'prepared';
  }

  openAccess(question: AccessQuestion) {
    this.accessQuestion = question;
    this.dialog = 'access';
  }

  offerLink(link: string) {
    this.link = link;
    this.dialog = 'link';
  }

  traceUrl(url = '') {
    this.urlToTrace = url;
    this.dialog = 'url';
  }

  openPalette(search = '') {
    this.dialog = 'palette';
    this.paletteSearch = search;
  }

  /** Opens a menu at the pointer, or under an element or a rectangle. */
  openMenu(label: string, content: Menu['content'], anchor: MenuAnchor) {
    if (anchor instanceof MouseEvent) anchor.preventDefault();
    this.menu = { label, content, ...menuPosition(anchor) };
  }

  setFollowCurrent(follow: boolean) {
    this.followCurrent = follow;
    saveFollowCurrent(follow);
  }

  /** Zooms one step in (1) or out (-1), or back to the actual size (0). */
  stepZoom(direction: -1 | 0 | 1) {
    const next =
      direction > 0 ? ZOOM_LEVELS.find((zoom) => zoom > this.zoom) : ZOOM_LEVELS.findLast((zoom) => zoom < this.zoom);
    this.zoomTo(direction ? (next ?? this.zoom) : 1);
  }

  zoomTo(zoom: number) {
    preferences.sizes.update(() => ({ zoom }));
    setZoom(zoom).catch(notices.showError);
  }
}

export const shell = new Shell();
