import { invoke, type InvokeArgs } from '@tauri-apps/api/core';
import { listen } from '@tauri-apps/api/event';

/** Every command and event of the plugin goes through this object. The mock replaces its two functions. */
export const backend = {
  invoke: (command: string, args?: object): Promise<unknown> =>
    invoke(`plugin:kubetend|${command}`, args as InvokeArgs),
  listen: (name: string, handler: (payload: unknown) => void): Promise<() => void> =>
    listen(`kubetend://${name}`, ({ payload }) => handler(payload)),
};
