import type { RowId } from 'tauri-plugin-kubetend-api';

/** A row's key in maps such as `Listing.marked`. */
export const keyOf = ({ context, namespace, name }: RowId) => JSON.stringify([context, namespace, name]);
/** Copies only the fields that identify a row. */
export const idOf = ({ context, namespace, name }: RowId): RowId => ({ context, namespace, name });
