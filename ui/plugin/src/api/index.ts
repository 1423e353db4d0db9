export { KubetendError } from './call.js';
export * from './commands.js';
export * from './events.js';
export type * from './object.js';
export * from './stream.js';
export type * from './types.js';
