// A TypeScript program against the package by its name. It is compiled, and never run.
import * as api from 'tauri-plugin-kubetend-api';
import { KubetendPanel, type PickPath } from 'tauri-plugin-kubetend-api/panel';

// prettier-ignore
export type {
  Batch, Cell, Choice, Clash, Colour, Column, ConnectionTest, ContextInfo, ContextList, ContextsChanged,
  DeletePreview, Edit, EditRecord, ErrorCode, Events, Failure, Frame, HistoryEntry, ImportEntry, ImportPreview,
  ImportSource, Item, Kind, KindList, KubeObject, LoginMethod, LoginPrompt, Mark, Problem, Rename,
  Resolution, Row, RowId, Section, Shape, Sort, SourceInfo, SourceStatus, Status, StopReason, StreamOptions,
  Subscription, Tone, View, ViewQuery, ViewSource, WatchRequest, WatcherInfo, WatcherState, WatcherStopped,
} from 'tauri-plugin-kubetend-api';

const bare: api.WatchRequest = { context: 'a', resource: 'pods' };
const full: api.WatchRequest = { ...bare, namespace: 'n', labelSelector: 'l', fieldSelector: 'f', shape: 'table' };
const source: api.ImportSource = { text: '' };
const choices: api.Choice[] = [{ section: 'user', name: 'u', resolution: { rename: 'v' } }];
const selected: api.RowId = { context: 'a', namespace: 'n', name: 'web' };
const sort: api.Sort = { column: 'Name', descending: true };
const query: api.ViewQuery = {
  filter: '',
  selector: '',
  problemsOnly: false,
  wide: false,
  sort,
  offset: 0,
  limit: 1,
  selected,
  serial: 1,
};

(await api.permittedCommands()) satisfies string[];
(await api.listContexts()) satisfies api.ContextList;
(await api.listWatchers()) satisfies api.WatcherInfo[];
(await api.history()) satisfies api.HistoryEntry[];
(await api.startWatcher(full)) satisfies api.WatcherInfo;
[await api.stopWatcher('1'), await api.stopContext('a'), await api.stopAll()] satisfies { stopped: number }[];
[await api.restartWatcher('1'), await api.restartContext('a'), await api.restartAll()] satisfies {
  restarted: number;
}[];
(await api.listCached('1')) satisfies api.Item[];
(await api.getCached('1', 'key'))?.object satisfies api.KubeObject | undefined;
[await api.listKinds('a'), await api.listKinds('a', true)] satisfies api.KindList[];
(await api.listNamespaces('a')) satisfies string[];
(await api.checkConnection('a')).connected satisfies api.ConnectionTest | null;
(await api.revealSecret('a', 'n', 'key')) satisfies Record<string, string>;
await api.setMark('a', { favourite: true, colour: 'red' });
await api.edit({ action: 'rename', context: 'a', name: 'b' });
await api.edit({ action: 'delete', contexts: ['a'], prune: true });
await api.edit({ action: 'setNamespace', context: 'a', namespace: 'n' });
await api.edit({ action: 'makeCurrent', context: 'a' });
(await api.edit({ action: 'import', source, digest: '', choices })) satisfies api.EditRecord;
[await api.undoEdit('1'), ...(await api.listEdits())] satisfies api.EditRecord[];
(await api.previewDelete(['a'])) satisfies api.DeletePreview;
(await api.previewImport({ file: 'path' })) satisfies api.ImportPreview;
await Promise.all([api.exportContext('a', 'path'), api.addSource('path'), api.removeSource('path')]);

(await api.on('config-changed', (payload: null) => payload))();
await api.on('contexts-changed', (payload: api.ContextsChanged) => payload.renamed[0].to);
await api.on('watcher-changed', (payload: api.WatcherInfo) => payload.state);
await api.on('watcher-stopped', (payload: api.WatcherStopped) => payload.reason);

const options: api.StreamOptions = { name: 'mine', onError: (error) => error instanceof api.KubetendError };
const subscription: api.Subscription = await api.subscribe(bare, async (batch: api.Batch) => batch.upserted, options);
const view: api.View = await api.openView(
  { resource: 'pods', sources: [{ context: 'a' }], query },
  (frame: api.Frame) => frame.rows,
);
view.query({ filter: 'web' });
await Promise.all([view.resume(), view.resume('a'), view.close(), subscription.close()]);
new api.KubetendError({ code: 'io', message: '' }).code satisfies api.ErrorCode;

const pickPath: PickPath = async (purpose: 'file' | 'folder' | 'save') => (purpose === 'save' ? null : 'path');
const panel: KubetendPanel = document.createElement('kubetend-panel');
panel.pickPath = pickPath;
