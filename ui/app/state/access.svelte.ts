import * as api from 'tauri-plugin-kubetend-api';
import { live } from 'tauri-plugin-kubetend-api/svelte';
import { isLockedIn } from './production.js';

type Verb = api.Change['action'] | 'history';
/** A larger selection is not checked in advance. Each row's preview then says what is forbidden. */
const MAX_CHECKED_ROWS = 5;

/**
 * Caches which changes the user's role forbids for the rows that were last checked. The API server still decides when a
 * change is sent.
 */
class AccessCache {
  /** For each row's key, the reason why each forbidden verb is forbidden. */
  #forbidden = $state.raw(new Map<string, Partial<Record<Verb, string>>>());

  #key = (resource: string, { context, namespace, name }: api.RowId) =>
    JSON.stringify([resource, context, namespace, name]);

  check(resource: string, rows: api.RowId[]) {
    this.#forbidden = new Map();
    if (!live.isPermitted('check_changes') || rows.length > MAX_CHECKED_ROWS) return;
    for (const row of rows) {
      const { context, namespace, name } = row;
      // Opening a menu must not contact an idle or stopped cluster, or start a login.
      if (live.isStopped(context) || !live.watchersOf(context).some(({ state }) => state === 'live')) continue;
      if (isLockedIn(context, namespace)) continue;
      api.checkChanges(context, { resource, namespace, name }).then(
        (reasons) => (this.#forbidden = new Map([...this.#forbidden, [this.#key(resource, row), reasons]])),
        () => {},
      );
    }
  }

  /** Returns a reason only if the verb is forbidden for every row. */
  forbiddenReason(verb: Verb, resource: string, rows: api.RowId[]): string | undefined {
    const reasons = rows.map((row) => this.#forbidden.get(this.#key(resource, row))?.[verb]);
    return reasons.every(Boolean) ? reasons[0] : undefined;
  }
}

export const access = new AccessCache();
