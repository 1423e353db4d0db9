/** Completion, and help for the field at the cursor. */

import {
  startCompletion,
  type Completion,
  type CompletionContext,
  type CompletionResult,
} from '@codemirror/autocomplete';
import type { EditorState } from '@codemirror/state';
import * as api from 'tauri-plugin-kubetend-api';
import { live } from 'tauri-plugin-kubetend-api/svelte';
import { Field } from './fields.js';
import { ITEM, positionAt } from './outline.js';

export interface Help {
  name: string;
  type: string;
  description: string;
}

export class Helper {
  #schemas = new Map<string, Promise<Field | undefined>>();

  constructor(readonly context: () => string | undefined) {}

  async help(state: EditorState): Promise<Help | undefined> {
    const { path, key, parent } = await this.#around(state, state.selection.main.head);
    const field = key ? parent?.at(key) : undefined;
    const name = [...path, key].map((step) => (step === ITEM ? '[]' : `.${step}`)).join('');
    return field?.description ? { name: name.slice(1), type: field.type, description: field.description } : undefined;
  }

  complete = async ({ state, pos, explicit }: CompletionContext): Promise<CompletionResult | null> => {
    const line = state.doc.lineAt(pos);
    const [, lead, value, word = ''] =
      /^([ -]*?)(\w[\w.-]*: +)?(\w[\w./-]*)?$/.exec(line.text.slice(0, pos - line.from)) ?? [];
    if (lead === undefined || (!word && !explicit)) return null;
    const { key, siblings, parent } = await this.#around(state, pos);
    const options: Completion[] | undefined = value
      ? parent?.at(key ?? '')?.values.map((label) => ({ label }))
      : parent?.keys
          .filter((name) => !siblings.includes(name))
          .map((name) => completionOf(parent, name, lead.length, !!key));
    return options ? { from: pos - word.length, options, validFor: /^[\w./-]*$/ } : null;
  };

  async #around(state: EditorState, position: number) {
    const cursor = positionAt([...state.doc.iterLines()], state.doc.lineAt(position).number - 1);
    const root = cursor.apiVersion && cursor.kind ? await this.#root(cursor.apiVersion, cursor.kind) : undefined;
    return { ...cursor, parent: root?.at(...cursor.path) };
  }

  #root(apiVersion: string, kind: string) {
    const context = this.context() ?? '';
    const key = JSON.stringify([context, live.byId.get(context)?.server, apiVersion, kind]);
    if (!this.#schemas.has(key) && live.byId.has(context) && !live.isStopped(context)) {
      // The editor works without help, and the preview says what is wrong with the cluster.
      this.#schemas.set(
        key,
        api.getSchema(context, apiVersion, kind).then(
          (schema) => new Field(schema),
          () => undefined,
        ),
      );
    }
    return this.#schemas.get(key);
  }
}

function completionOf(parent: Field, name: string, depth: number, hasColon: boolean): Completion {
  const field = parent.at(name);
  const indent = `\n${' '.repeat(depth)}`;
  const insert = hasColon ? name : `${name}:${{ map: `${indent}  `, list: `${indent}- ` }[field?.type ?? ''] ?? ' '}`;
  return {
    label: name,
    detail: [field?.type, parent.requires(name) && 'required'].filter(Boolean).join(', '),
    info: field?.description || undefined,
    boost: Number(parent.requires(name)),
    apply(view, _, from, to) {
      view.dispatch({
        changes: { from, to, insert },
        selection: { anchor: from + insert.length },
        userEvent: 'input.complete',
      });
      if (!hasColon && field?.values.length) startCompletion(view);
    },
  };
}
