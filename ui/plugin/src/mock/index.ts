/** An in-page backend, for testing a page without Tauri or a cluster. */

import { backend } from '../api/backend.js';
import type { KubeObject } from '../api/index.js';
import { createCommands } from './commands.js';
import { mockError, MockState } from './state.js';

export interface MockOptions {
  /** Each context's objects, by resource: `{ staging: { pods: [pod] } }`. The first context is the current one. */
  contexts?: Record<string, Record<string, KubeObject[]>>;
  /** Handlers for more commands, or replacements for the mock's own. Throw `{ code, message }` to fail. */
  commands?: Record<string, (args: never) => unknown>;
}

/** The controls with which a test changes the mock's clusters. */
export interface Mock {
  /** Adds a context, or restores its connection after `cut`. */
  addContext(context: string): void;
  removeContext(context: string): void;
  /** Simulates a lost connection: the context's views go stale and its terminals end. */
  cut(context: string): void;
  /** Adds or replaces an object. */
  put(context: string, resource: string, object: KubeObject): void;
  /** `key` is `namespace/name`, or `name`. */
  delete(context: string, resource: string, key: string): void;
  /** Appends a line to the log of a pod, which is named `namespace/name`. */
  log(context: string, pod: string, line: string): void;
  /** Every command that was called except `poll`, oldest first. */
  readonly calls: { command: string; args: object }[];
  /** Puts the real backend back. */
  restore(): void;
}

/** Routes the package's functions and elements to a mock. Call it before any of them is used. */
export function mockKubetend({ contexts = {}, commands: customCommands = {} }: MockOptions = {}): Mock {
  const realBackend = { ...backend };
  const mock = new MockState();
  const calls: Mock['calls'] = [];
  const commands = new Map(Object.entries({ ...createCommands(mock), ...customCommands }));
  commands.set('permitted_commands', customCommands.permitted_commands ?? (() => [...commands.keys()]));
  for (const [context, resources] of Object.entries(contexts)) {
    mock.addContext(context);
    for (const [resource, objects] of Object.entries(resources))
      objects.forEach((object) => mock.put(context, resource, object));
  }

  // Values are copied through JSON, as Tauri's IPC copies them.
  const copy = (value: unknown): object => JSON.parse(JSON.stringify(value ?? null)) as object;
  backend.listen = async (name, handler) => mock.listen(name, (payload) => handler(copy(payload)));
  backend.invoke = async (command, args = {}) => {
    if (command !== 'poll') calls.push({ command, args: copy(args) });
    const handle = commands.get(command);
    if (!handle) throw mockError('notPermitted', `the mock has no command ${command}; give it one in its commands`);
    return copy(await handle(copy(args) as never));
  };

  return {
    addContext: (context) => mock.addContext(context),
    removeContext: (context) => mock.removeContext(context),
    cut: (context) => mock.cut(context),
    put: (context, resource, object) => mock.put(context, resource, object),
    delete: (context, resource, key) => mock.delete(context, resource, key),
    log: (context, pod, line) => mock.log(context, pod, line),
    calls,
    restore: () => void Object.assign(backend, realBackend),
  };
}
