import * as api from 'tauri-plugin-kubetend-api';
import { capitalised, count } from 'tauri-plugin-kubetend-api/parts/shared/format.js';
import { coalesced, live } from 'tauri-plugin-kubetend-api/parts/shared/live.svelte.js';
import { isBeingChecked, isInProgress, isNotMade, isPending, isUnknown, tally } from '../change/outcomes.js';
import { notices } from './notices.svelte.js';
import { shell } from './shell.svelte.js';

/** After each read of the list, the next waits this many times as long as the read took. */
const PAUSE_FACTOR = 3;

/** "scale Deployment shop/web from 2 to 3, in prod". */
function describe({ summary, context, contexts }: api.ChangeRecord) {
  return `${summary}, in ${contexts.length > 1 ? count(contexts.length, 'context') : live.name(context)}`;
}

/** The changes in the journal. */
class Changes {
  all = $state.raw<api.ChangeRecord[]>([]);
  /** The ids of the records that this page has committed, and whose outcome is still being checked. */
  unknown = $state.raw<string[]>([]);
  /** The ids of the records that had an unfinished drain when the page started. */
  unfinishedAtStart = $state.raw<string[]>();
  readonly byId = $derived(new Map(this.all.map((record) => [record.id, record])));
  readonly underWay = $derived(this.all.filter(isInProgress));

  #refresh = coalesced(async () => {
    const started = performance.now();
    this.#take(await api.listChanges());
    await new Promise((done) => setTimeout(done, PAUSE_FACTOR * (performance.now() - started)));
  }, 100);

  async follow() {
    if (!live.may('list_changes')) return;
    await api.on('changes-changed', this.#refresh);
    // A record names the contexts that lead to its clusters now.
    await api.on('contexts-changed', this.#refresh);
    await this.#refresh();
  }

  #take(all: api.ChangeRecord[]) {
    const before = this.underWay;
    this.all = all;
    this.unfinishedAtStart ??= all.filter(({ unfinishedDrains }) => unfinishedDrains.length).map(({ id }) => id);
    for (const record of before.flatMap(({ id }) => this.byId.get(id) ?? []))
      if (record.progress?.state === 'failed')
        notices.tell(`${capitalised(describe(record))}, did not complete: ${record.progress.message}`);
    for (const record of this.unknown.flatMap((id) => this.byId.get(id) ?? [])) {
      if (record.objects.some((object) => isBeingChecked(object) || isPending(object))) continue;
      this.unknown = this.unknown.filter((id) => id !== record.id);
      this.announce(record);
    }
  }

  /** If its outcome is unknown, the user is told as soon as it is known. */
  announceWhenKnown({ id, objects }: api.ChangeRecord) {
    if (!objects.some(isBeingChecked)) return;
    this.unknown = [...this.unknown, id];
    this.#refresh().catch(notices.fail);
  }

  /** Says how a commit went. */
  announce(record: api.ChangeRecord) {
    const { objects } = record;
    const what = describe(record);
    const undo = record.undoable ? () => this.undo(record) : undefined;
    const counts = objects.length > 1 ? `. ${tally(objects)}` : '';
    if (objects.some(isUnknown)) notices.tell(`Outcome unknown: ${what}${counts}`);
    else if (objects.every(isNotMade)) notices.warn(`Not made: ${what}`);
    else if (objects.some(isNotMade)) notices.warn(`Not all made: ${what}${counts}`, undo);
    else if (record.unfinishedDrains.length) notices.warn(`Not finished: ${what}`, undo);
    // The dock has the progress and the Undo of one that goes on.
    else if (isInProgress(record)) notices.confirm(`Sent: ${what}`);
    else notices.tell(`Done: ${what}`, undo);
  }

  /** Opens its preview, as for any other change. */
  undo(record: api.ChangeRecord) {
    shell.undone = this.byId.get(record.id) ?? record;
    shell.dialog = 'undo';
  }

  stop({ tasks }: api.ChangeRecord) {
    for (const task of tasks) api.stopConnection(task).catch(notices.fail);
  }

  /** Opens the preview of a new drain, with the options of the first. Drains with other options stay unfinished. */
  continueDrains({ unfinishedDrains }: api.ChangeRecord) {
    const [first] = unfinishedDrains;
    if (!first) return;
    const { force, deleteEmptyDirData, gracePeriod } = first;
    const alike = unfinishedDrains.filter(
      (it) => it.force === force && it.deleteEmptyDirData === deleteEmptyDirData && it.gracePeriod === gracePeriod,
    );
    const rows = alike.map(({ context, node }) => ({ context, namespace: '', name: node }));
    shell.asked = { action: 'drain', verb: 'Drain', resource: 'nodes', rows, continued: first };
    shell.dialog = 'change';
  }
}

export const changes = new Changes();
