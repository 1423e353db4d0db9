import { resumeContext } from '../api/index.js';
import { live } from './live.svelte.js';

/** The core's stops of whole contexts, for the editor and the change dialog. */
export const holds = {
  has: live.isStopped,
  release: (id: string) => void resumeContext(id).catch(console.error),
};
