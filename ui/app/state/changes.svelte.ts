import * as api from 'tauri-plugin-kubetend-api';
import { capitalised } from 'tauri-plugin-kubetend-api/parts/shared/format.js';
import { coalesced, live } from 'tauri-plugin-kubetend-api/parts/shared/live.svelte.js';
import { notices } from './notices.svelte.js';
import { shell } from './shell.svelte.js';

export const goesOn = ({ state, progress }: api.ChangeRecord) =>
  state === 'sending' || progress?.state === 'running' || progress?.state === 'held';

/** The changes that were made since the app started. */
class Changes {
  all = $state.raw<api.ChangeRecord[]>([]);
  readonly underWay = $derived(this.all.filter(goesOn));

  #refresh = coalesced(async () => {
    const [before, all] = [this.underWay, await api.listChanges()];
    this.all = all;
    for (const { id, context, summary, progress } of all)
      if (progress?.state === 'failed' && before.some((record) => record.id === id))
        notices.tell(`${capitalised(summary)} in ${live.name(context)} has not settled: ${progress.message}`);
  }, 100);

  async follow() {
    if (!live.may('list_changes')) return;
    await api.on('changes-changed', this.#refresh);
    await this.#refresh();
  }

  /** Opens its preview, as for any other change. */
  undo(records: api.ChangeRecord[]) {
    [shell.undone, shell.dialog] = [records, 'undo'];
  }
}

export const changes = new Changes();
