/** Opens the editor with the text of a new object. */

import * as api from 'tauri-plugin-kubetend-api';
import { live } from 'tauri-plugin-kubetend-api/svelte';
import { Field } from '../editor/fields.js';
import { Draft } from '../state/draft.svelte.js';
import { kinds } from '../state/kinds.svelte.js';
import type { Workspace } from '../state/workspace.svelte.js';
import { skeleton } from './skeleton.js';

const COPY_NOTES = {
  secret:
    '# Replace each <hidden> with base64, or move its key to stringData. To copy the values too, use Compare, then Promote.\n',
  selector: '# The copy has the selector of the original. Change it, and the labels that it matches.\n',
};

/** With several contexts ticked, the user must choose where to apply. */
export function openManifests({ dock, tab: { place } }: Workspace, text = '') {
  dock.showEditor(new Draft({ contexts: place.contexts.length === 1 ? place.contexts : [], namespace: '', text }));
}

export async function openSkeleton(workspace: Workspace) {
  const { place, sources } = workspace.tab.visit;
  const source = sources.find(({ context }) => kinds.serves(context, place.resource));
  const kind = source && kinds.findByName(source.context, place.resource);
  if (!kind) throw new Error(`No ticked context is known to serve ${place.resource}`);
  const apiVersion = [kind.group, kind.version].filter(Boolean).join('/');
  const root = new Field(await api.getSchema(source.context, apiVersion, kind.kind));
  const namespace = source.namespace ?? (live.byId.get(source.context)?.namespace || 'default');
  openManifests(workspace, skeleton(root, apiVersion, kind.kind, kind.namespaced ? namespace : undefined));
}

export async function openCopy({ dock }: Workspace, resource: string, { context, namespace, name }: api.RowId) {
  const { text } = await api.readCopy(context, { resource, namespace, name });
  const note = resource === 'secrets' ? COPY_NOTES.secret : /^ {2}selector:/m.test(text) ? COPY_NOTES.selector : '';
  dock.showEditor(new Draft({ contexts: [context], namespace: '', text: note + text }));
}
