import type { Copied } from 'tauri-plugin-kubetend-api';
import { notices } from '../state/notices.svelte.js';

export function announceCopy({ path, warning }: Copied) {
  if (warning) notices.warn(`Copied to ${path}, but not all of it: ${warning}`);
  else notices.show(`Copied to ${path}`);
}
