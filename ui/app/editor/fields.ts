/** The fields of a cluster's kinds, from its OpenAPI. */

import type { Schema } from 'tauri-plugin-kubetend-api';
import { field, list, text } from 'tauri-plugin-kubetend-api/svelte';
import { ITEM } from './outline.js';

export class Field {
  readonly #schema: Schema;
  /** As it is written where it is used, which has the better description. */
  readonly #use: unknown;
  readonly #definition: unknown;

  constructor(schema: Schema, use: unknown = schema.definitions[schema.root]) {
    const name = (text(use, '$ref') || text(list(use, 'allOf')[0], '$ref')).split('/').at(-1);
    [this.#schema, this.#use, this.#definition] = [schema, use, name ? field(schema.definitions, name) : use];
  }

  get description() {
    return text(this.#use, 'description') || text(this.#definition, 'description');
  }

  get type(): string {
    const type = text(this.#definition, 'type');
    return type === 'array' ? 'list' : type === 'object' ? 'map' : type || 'value';
  }

  get values(): string[] {
    return this.type === 'boolean' ? ['true', 'false'] : list(this.#definition, 'enum').map(String);
  }

  get keys(): string[] {
    return Object.keys(field(this.#definition, 'properties') ?? {});
  }

  requires = (key: string) => list(this.#definition, 'required').includes(key);

  at(...path: string[]): Field | undefined {
    const [step, ...rest] = path;
    if (step === undefined) return this;
    const named = this.keys.includes(step) ? ['properties', step] : ['additionalProperties'];
    const inner = field(this.#definition, ...(step === ITEM ? ['items'] : named));
    return inner && typeof inner === 'object' ? new Field(this.#schema, inner).at(...rest) : undefined;
  }
}
