/** A backend in the page, for testing it without Tauri or a cluster. */

import { backend } from '../api/backend.js';
import type { KubeObject } from '../api/index.js';
import { commandsOf } from './commands.js';
import { refusal, World } from './world.js';

export interface MockOptions {
  /** Each context's objects, by resource: `{ staging: { pods: [pod] } }`. The first context is the current one. */
  contexts?: Record<string, Record<string, KubeObject[]>>;
  /** Answers to more commands, or in place of the mock's own. Throw `{ code, message }` to fail. */
  commands?: Record<string, (args: never) => unknown>;
}

/** What a test can make happen. */
export interface Mock {
  /** Adds a context, or mends its link. */
  addContext(context: string): void;
  removeContext(context: string): void;
  /** Makes a context's views stale, as a lost link does. */
  cut(context: string): void;
  /** Adds or replaces an object. */
  put(context: string, resource: string, object: KubeObject): void;
  /** `key` is `namespace/name`, or `name`. */
  delete(context: string, resource: string, key: string): void;
  /** Has a pod, named `namespace/name`, print a line. */
  log(context: string, pod: string, line: string): void;
  /** Every command that was called but `poll`, oldest first. */
  readonly calls: { command: string; args: object }[];
  /** Puts the real backend back. */
  restore(): void;
}

/** From now on the package's functions and elements talk to a mock. Call it before any of them is used. */
export function mockKubetend({ contexts = {}, commands: more = {} }: MockOptions = {}): Mock {
  const [real, world, calls] = [{ ...backend }, new World(), [] as Mock['calls']];
  const commands = new Map(Object.entries({ ...commandsOf(world), ...more }));
  commands.set('permitted_commands', more.permitted_commands ?? (() => [...commands.keys()]));
  for (const [context, resources] of Object.entries(contexts)) {
    world.addContext(context);
    for (const [resource, objects] of Object.entries(resources))
      objects.forEach((object) => world.put(context, resource, object));
  }

  // Through JSON, as on the wire.
  const copy = (value: unknown): object => JSON.parse(JSON.stringify(value ?? null)) as object;
  backend.listen = async (name, handler) => world.listen(name, (payload) => handler(copy(payload)));
  backend.invoke = async (command, args = {}) => {
    if (command !== 'poll') calls.push({ command, args: copy(args) });
    const answer = commands.get(command);
    if (!answer) throw refusal('notPermitted', `the mock has no command ${command}; give it one in its commands`);
    return copy(await answer(copy(args) as never));
  };

  return {
    addContext: (context) => world.addContext(context),
    removeContext: (context) => world.removeContext(context),
    cut: (context) => world.cut(context),
    put: (context, resource, object) => world.put(context, resource, object),
    delete: (context, resource, key) => world.delete(context, resource, key),
    log: (context, pod, line) => world.log(context, pod, line),
    calls,
    restore: () => void Object.assign(backend, real),
  };
}
