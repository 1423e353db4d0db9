import { live } from 'tauri-plugin-kubetend-api/parts/shared/live.svelte.js';

export const isProduction = (context: string) => live.byId.get(context)?.mark.colour === 'red';
