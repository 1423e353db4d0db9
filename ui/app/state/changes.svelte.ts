import * as api from 'tauri-plugin-kubetend-api';
import { coalesced, count, live } from 'tauri-plugin-kubetend-api/svelte';
import { capitalised } from '../lib/format.js';
import { isBeingChecked, isInProgress, isNotMade, isPending, isUnknown, tally } from '../change/outcomes.js';
import { notices } from './notices.svelte.js';
import { shell } from './shell.svelte.js';

/** After reading the list of changes, the page waits this many times as long as the read took before it reads again. */
const PAUSE_FACTOR = 3;

/** For example, "scale Deployment shop/web from 2 to 3, in prod". */
function describe({ summary, context, contexts }: api.ChangeRecord) {
  return `${summary}, in ${contexts.length > 1 ? count(contexts.length, 'context') : live.labelOf(context)}`;
}

/** Mirrors the journal's change records, and reports their outcomes to the user. */
class Changes {
  all = $state.raw<api.ChangeRecord[]>([]);
  /** The ids of the records that this page has committed, and whose outcome is still being checked. */
  unknownOutcomeIds = $state.raw<string[]>([]);
  /** The ids of the records that had an unfinished drain when the page started. */
  unfinishedAtStart = $state.raw<string[]>();
  readonly byId = $derived(new Map(this.all.map((record) => [record.id, record])));
  readonly inProgress = $derived(this.all.filter(isInProgress));

  #refresh = coalesced(async () => {
    const started = performance.now();
    this.#setRecords(await api.listChanges());
    await new Promise((resolve) => setTimeout(resolve, PAUSE_FACTOR * (performance.now() - started)));
  }, 100);

  async subscribe() {
    if (!live.isPermitted('list_changes')) return;
    await api.on('changes-changed', this.#refresh);
    // A record lists the contexts that currently point at its clusters, so it changes when they do.
    await api.on('contexts-changed', this.#refresh);
    // Another instance's changes bring no event.
    window.addEventListener('focus', this.reload);
    await this.#refresh();
  }

  reload = () => void this.#refresh().catch(notices.showError);

  #setRecords(all: api.ChangeRecord[]) {
    const previouslyInProgress = this.inProgress;
    this.all = all;
    this.unfinishedAtStart ??= all.filter(({ unfinishedDrains }) => unfinishedDrains.length).map(({ id }) => id);
    this.#announceFailures(previouslyInProgress);
    this.#announceSettledOutcomes();
  }

  #announceFailures(previouslyInProgress: api.ChangeRecord[]) {
    for (const record of previouslyInProgress.flatMap(({ id }) => this.byId.get(id) ?? [])) {
      if (record.progress?.state === 'failed')
        notices.show(`${capitalised(describe(record))}, did not complete: ${record.progress.message}`);
    }
  }

  #announceSettledOutcomes() {
    for (const record of this.unknownOutcomeIds.flatMap((id) => this.byId.get(id) ?? [])) {
      if (record.objects.some((object) => isBeingChecked(object) || isPending(object))) continue;
      this.unknownOutcomeIds = this.unknownOutcomeIds.filter((id) => id !== record.id);
      this.announce(record);
    }
  }

  /** If the record's outcome is still being checked, arranges to announce it as soon as it is known. */
  announceWhenKnown({ id, objects }: api.ChangeRecord) {
    if (!objects.some(isBeingChecked)) return;
    this.unknownOutcomeIds = [...this.unknownOutcomeIds, id];
    this.#refresh().catch(notices.showError);
  }

  /** Shows a notice with the outcome of a commit. */
  announce(record: api.ChangeRecord) {
    const { objects } = record;
    const description = describe(record);
    const undo = record.undoable ? () => this.undo(record) : undefined;
    const counts = objects.length > 1 ? `. ${tally(objects)}` : '';
    if (objects.some(isUnknown)) notices.show(`Outcome unknown: ${description}${counts}`);
    else if (objects.every(isNotMade)) notices.warn(`Not made: ${description}`);
    else if (objects.some(isNotMade)) notices.warn(`Not fully applied: ${description}${counts}`, undo);
    else if (record.unfinishedDrains.length) notices.warn(`Not finished: ${description}`, undo);
    // For a change that is still in progress, the dock shows the progress and the Undo button.
    else if (isInProgress(record)) notices.confirm(`Sent: ${description}`);
    else notices.show(`Done: ${description}`, undo);
  }

  /** Opens the preview of the undo, which the user confirms like any other change. */
  undo(record: api.ChangeRecord) {
    shell.recordToUndo = this.byId.get(record.id) ?? record;
    shell.dialog = 'undo';
  }

  stop({ tasks }: api.ChangeRecord) {
    for (const task of tasks) api.stopConnection(task).catch(notices.showError);
  }

  /**
   * Opens the preview of a new drain, with the options of the first unfinished one. Drains with other options stay
   * unfinished.
   */
  continueDrains({ unfinishedDrains }: api.ChangeRecord) {
    const [first] = unfinishedDrains;
    if (!first) return;
    const { force, deleteEmptyDirData, gracePeriod } = first;
    const sameOptions = unfinishedDrains.filter(
      (drain) =>
        drain.force === force && drain.deleteEmptyDirData === deleteEmptyDirData && drain.gracePeriod === gracePeriod,
    );
    const rows = sameOptions.map(({ context, node }) => ({ context, namespace: '', name: node }));
    shell.openChange({ action: 'drain', verb: 'Drain', resource: 'nodes', rows, continued: first });
  }
}

export const changes = new Changes();
