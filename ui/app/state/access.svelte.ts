import * as api from 'tauri-plugin-kubetend-api';
import { live } from 'tauri-plugin-kubetend-api/parts/shared/live.svelte.js';
import { isLockedIn } from './production.js';

type Verb = api.Change['action'] | 'history';
/** With more rows than this, each row's preview says what is forbidden. */
const MOST_ROWS = 5;

/** What the user's role forbids for the rows that were last asked about. The server has the last word. */
class Access {
  #forbidden = $state.raw(new Map<string, Partial<Record<Verb, string>>>());

  #key = (resource: string, { context, namespace, name }: api.RowId) =>
    JSON.stringify([resource, context, namespace, name]);

  ask(resource: string, rows: api.RowId[]) {
    this.#forbidden = new Map();
    if (!live.may('check_changes') || rows.length > MOST_ROWS) return;
    for (const row of rows) {
      const { context, namespace, name } = row;
      // A menu is no reason to contact a cluster, or to start a login.
      if (live.isStopped(context) || !live.watchersOf(context).some(({ state }) => state === 'live')) continue;
      if (isLockedIn(context, namespace)) continue;
      api.checkChanges(context, { resource, namespace, name }).then(
        (reasons) => (this.#forbidden = new Map([...this.#forbidden, [this.#key(resource, row), reasons]])),
        () => {},
      );
    }
  }

  /** Only if it is forbidden for every row. */
  whyNot(verb: Verb, resource: string, rows: api.RowId[]): string | undefined {
    const reasons = rows.map((row) => this.#forbidden.get(this.#key(resource, row))?.[verb]);
    return reasons.every(Boolean) ? reasons[0] : undefined;
  }
}

export const access = new Access();
