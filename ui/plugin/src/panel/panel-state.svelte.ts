import { createContext } from 'svelte';
import * as api from '../api/index.js';
import type { KubetendPanel } from '../elements/panel.js';

/** The state that the components of one panel share. */
export class PanelState {
  /** The edit that was last made or undone. */
  lastEdit = $state.raw<{ record: api.EditRecord; undone: boolean }>();

  constructor(readonly host: Pick<KubetendPanel, 'pickPath' | 'logFile' | 'getAttribute'>) {}

  async edit(edit: api.Edit): Promise<void> {
    this.lastEdit = { record: await api.edit(edit), undone: false };
  }

  async undo(record: api.EditRecord): Promise<string> {
    await api.undoEdit(record.id);
    this.lastEdit = { record, undone: true };
    return `Undone: ${record.summary}`;
  }
}

export const [getPanel, setPanel] = createContext<PanelState>();
