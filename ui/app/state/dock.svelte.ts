import type { LogSource, RowId } from 'tauri-plugin-kubetend-api';
import { podOf, titleOf } from 'tauri-plugin-kubetend-api/parts/shared/sources.js';
import { Draft } from './draft.svelte.js';
import { notices } from './notices.svelte.js';
import { shell } from './shell.svelte.js';
import type { Renamed } from './visit.svelte.js';

export class LogPanel {
  sources: LogSource[];

  constructor(sources: LogSource[]) {
    this.sources = $state.raw(sources);
  }

  get contexts() {
    return [...new Set(this.sources.map(({ context }) => context))];
  }

  /** If it is the log of one pod. */
  get pod(): RowId | undefined {
    return podOf(this.sources);
  }

  get title() {
    return titleOf(this.sources);
  }

  rename(renamed: Renamed) {
    this.sources = this.sources.map((source) => ({ ...source, context: renamed(source.context) }));
  }
}

export class ShellPanel {
  pod: RowId;
  hasEnded = $state(false);

  constructor(
    pod: RowId,
    readonly first: { container?: string; attach?: boolean } = {},
  ) {
    this.pod = $state.raw(pod);
  }

  get contexts() {
    return [this.pod.context];
  }

  get title() {
    return this.pod.name;
  }

  rename(renamed: Renamed) {
    this.pod = { ...this.pod, context: renamed(this.pod.context) };
  }
}

export class LoginPanel {
  readonly title = 'Login';
  context: string;
  /** How often the user has asked for it. */
  asked = $state(0);

  constructor(context: string) {
    this.context = $state(context);
  }

  get contexts() {
    return [this.context];
  }

  rename(renamed: Renamed) {
    this.context = renamed(this.context);
  }
}

export type Panel = 'watchers' | 'forwards' | 'changes' | LogPanel | ShellPanel | LoginPanel | Draft;

/** `pods` and `web` are `pod/web`. */
export const targetOf = (resource: string, name: string) => `${resource.split('.')[0]?.slice(0, -1)}/${name}`;

/** What stays below the tabs while the user browses. A panel that is out of sight goes on running. */
export class Dock {
  panels = $state.raw<Panel[]>([]);
  current = $state.raw<Panel>();
  /** Whether only its row of names is shown. */
  folded = $state(false);

  shows = (panel: Panel) => !this.folded && this.current === panel;

  show(panel: Panel) {
    if (panel instanceof Draft) panel.isRestored = false;
    if (!this.panels.includes(panel)) this.panels = [...this.panels, panel];
    [this.current, this.folded] = [panel, false];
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
    const open = this.panels.filter((panel) => panel instanceof LoginPanel).find((panel) => panel.context === context);
    if (open) open.asked++;
    this.show(open ?? new LoginPanel(context));
  }

  /** An object that has an editor already gets no second one. */
  edit(resource: string, { context, namespace, name }: RowId) {
    const isSame = (draft: Draft) =>
      draft.object?.resource === resource &&
      draft.object.name === name &&
      draft.namespace === namespace &&
      draft.contexts[0] === context;
    this.write(this.drafts.find(isSame) ?? new Draft({ contexts: [context], namespace, object: { resource, name } }));
  }

  write(draft: Draft) {
    this.show(draft);
    shell.maximised = 'dock';
  }

  /** Adds the drafts of an earlier page or run, and leaves in sight what is. */
  restore(drafts: Draft[]) {
    this.panels = [...this.panels, ...drafts];
    this.current ??= drafts[0];
  }

  get drafts() {
    return this.panels.filter((panel) => panel instanceof Draft);
  }

  toggle(panel: Panel) {
    if (this.shows(panel)) this.close(panel);
    else this.show(panel);
  }

  close(panel: Panel) {
    if (panel instanceof Draft && panel.isTouched)
      notices.warn(`Closed the editor “${panel.title}” and discarded its draft`, () => this.write(panel));
    const index = this.panels.indexOf(panel);
    this.panels = this.panels.filter((other) => other !== panel);
    if (this.current === panel) this.current = this.panels[index] ?? this.panels.at(-1);
    const isDone = !this.current || (panel instanceof Draft && !(this.current instanceof Draft));
    if (isDone && shell.maximised === 'dock') shell.maximised = undefined;
  }

  fold(folded: boolean) {
    this.folded = folded;
    if (shell.maximised === 'dock') shell.maximised = undefined;
  }

  step(by: number) {
    const next = this.current && this.panels.at((this.panels.indexOf(this.current) + by) % this.panels.length);
    if (next) this.show(next);
  }

  rename(renamed: Renamed) {
    for (const panel of this.panels) if (typeof panel === 'object') panel.rename(renamed);
  }
}
