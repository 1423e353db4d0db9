import type { ActionCall, LogSource, RowId } from 'tauri-plugin-kubetend-api';
import { podOf, titleOf } from 'tauri-plugin-kubetend-api/svelte';
import { Draft } from './draft.svelte.js';
import type { StoredDock } from './formats.js';
import { notices } from './notices.svelte.js';
import { shell } from './shell.svelte.js';
import type { ContextIdMapper } from './visit.svelte.js';

export class LogPanel {
  sources: LogSource[];

  constructor(sources: LogSource[]) {
    this.sources = $state.raw(sources);
  }

  get contexts() {
    return [...new Set(this.sources.map(({ context }) => context))];
  }

  /** The pod, if this panel shows the log of exactly one. */
  get pod(): RowId | undefined {
    return podOf(this.sources);
  }

  get title() {
    return titleOf(this.sources);
  }

  renameContexts(newIdOf: ContextIdMapper) {
    this.sources = this.sources.map((source) => ({ ...source, context: newIdOf(source.context) }));
  }
}

abstract class PodPanel {
  pod: RowId;

  constructor(pod: RowId) {
    this.pod = $state.raw(pod);
  }

  get contexts() {
    return [this.pod.context];
  }

  get title() {
    return this.pod.name;
  }

  renameContexts(newIdOf: ContextIdMapper) {
    this.pod = { ...this.pod, context: newIdOf(this.pod.context) };
  }
}

export class ShellPanel extends PodPanel {
  hasEnded = $state(false);

  constructor(
    pod: RowId,
    readonly initialOptions: { container?: string; attach?: boolean } = {},
  ) {
    super(pod);
  }
}

export class NodeShellPanel extends PodPanel {
  hasEnded = $state(false);

  constructor(
    debugPod: RowId,
    readonly node: string,
  ) {
    super(debugPod);
  }

  override get title() {
    return this.node;
  }
}

export class FilesPanel extends PodPanel {}

abstract class ContextPanel {
  context: string;

  constructor(context: string) {
    this.context = $state(context);
  }

  get contexts() {
    return [this.context];
  }

  renameContexts(newIdOf: ContextIdMapper) {
    this.context = newIdOf(this.context);
  }
}

export class LoginPanel extends ContextPanel {
  readonly title = 'Login';
  /** Counts repeated requests for this login. The terminal reacts to each by taking the focus or reconnecting. */
  requestCount = $state(0);
}

/** The user's shell, or one of their actions. */
export class LocalPanel extends ContextPanel {
  hasEnded = $state(false);

  constructor(
    context: string,
    readonly namespace?: string,
    readonly action?: { call: ActionCall; closesOnSuccess: boolean },
  ) {
    super(context);
  }

  get title() {
    return this.action ? `${this.action.call.name}: ${this.action.call.object}` : 'Terminal';
  }
}

export type ObjectPanel = LogPanel | ShellPanel | NodeShellPanel | FilesPanel | LoginPanel | LocalPanel | Draft;
export type Panel = 'watchers' | 'forwards' | 'changes' | ObjectPanel;

/** Builds a target as kubectl writes it: `pods` and `web` give `pod/web`. */
export const targetOf = (resource: string, name: string) => `${resource.split('.')[0]?.slice(0, -1)}/${name}`;

/** The area below the tabs, whose panels stay open while the user browses. A hidden panel keeps running. */
export class Dock {
  panels = $state.raw<Panel[]>([]);
  current = $state.raw<Panel>();
  /** Whether the dock is collapsed to its tab bar. */
  folded = $state(false);

  constructor({ panels, current, folded }: StoredDock) {
    this.panels = panels.map((panel) => (typeof panel === 'string' ? panel : new LogPanel(panel)));
    this.current = this.panels[current] ?? this.panels[0];
    this.folded = folded && !!this.current;
  }

  /** A terminal or a file browser is not stored, since opening it would run a program. Drafts have their own store. */
  toStored(): StoredDock {
    const kept = this.panels.filter((panel) => typeof panel === 'string' || panel instanceof LogPanel);
    const panels = kept.map((panel) => (typeof panel === 'string' ? panel : panel.sources));
    const current = kept.findIndex((panel) => panel === this.current);
    return { panels, current: Math.max(0, current), folded: this.folded };
  }

  isShowing = (panel: Panel) => !this.folded && this.current === panel;

  show(panel: Panel) {
    if (panel instanceof Draft) panel.isRestored = false;
    if (!this.panels.includes(panel)) this.panels = [...this.panels, panel];
    this.current = panel;
    this.folded = false;
    if (shell.maximised === 'pane') shell.maximised = undefined;
  }

  showLog(sources: LogSource[]) {
    const isSame = (panel: Panel) =>
      panel instanceof LogPanel && JSON.stringify(panel.sources) === JSON.stringify(sources);
    this.show(this.panels.find(isSame) ?? new LogPanel(sources));
  }

  showLogOf(resource: string, rows: RowId[]) {
    this.showLog(
      rows.map(({ context, namespace, name }) => ({ context, namespace, target: targetOf(resource, name) })),
    );
  }

  logIn(context: string) {
    const logins = this.panels.filter((panel) => panel instanceof LoginPanel);
    const existing = logins.find((panel) => panel.context === context);
    if (existing) existing.requestCount++;
    this.show(existing ?? new LoginPanel(context));
  }

  /** Opens an editor for the object, or shows the one that is already open. */
  edit(resource: string, { context, namespace, name }: RowId) {
    const isSame = (draft: Draft) =>
      draft.object?.resource === resource &&
      draft.object.name === name &&
      draft.namespace === namespace &&
      draft.contexts[0] === context;
    const existing = this.drafts.find(isSame);
    this.showEditor(existing ?? new Draft({ contexts: [context], namespace, object: { resource, name } }));
  }

  showEditor(draft: Draft) {
    this.show(draft);
    shell.maximised = 'dock';
  }

  /** Adds the drafts from before a reload or a restart, without switching away from the current panel. */
  restore(drafts: Draft[]) {
    this.panels = [...this.panels, ...drafts];
    this.current ??= drafts[0];
  }

  get drafts() {
    return this.panels.filter((panel) => panel instanceof Draft);
  }

  toggle(panel: Panel) {
    if (this.isShowing(panel)) this.close(panel);
    else this.show(panel);
  }

  close(panel: Panel) {
    if (panel instanceof Draft && panel.isDirty)
      notices.warn(`Closed the editor “${panel.title}” and discarded its draft`, () => this.showEditor(panel));
    const index = this.panels.indexOf(panel);
    this.panels = this.panels.filter((other) => other !== panel);
    if (this.current === panel) this.current = this.panels[index] ?? this.panels.at(-1);
    const hasLeftEditors = panel instanceof Draft && !(this.current instanceof Draft);
    if ((!this.current || hasLeftEditors) && shell.maximised === 'dock') shell.maximised = undefined;
  }

  fold(folded: boolean) {
    this.folded = folded;
    if (shell.maximised === 'dock') shell.maximised = undefined;
  }

  step(offset: number) {
    const next = this.current && this.panels.at((this.panels.indexOf(this.current) + offset) % this.panels.length);
    if (next) this.show(next);
  }

  renameContexts(newIdOf: ContextIdMapper) {
    for (const panel of this.panels) if (typeof panel === 'object') panel.renameContexts(newIdOf);
  }
}
