import type { RowId } from '../api/index.js';

export const keyOf = ({ context, namespace, name }: RowId) => JSON.stringify([context, namespace, name]);
export const idOf = ({ context, namespace, name }: RowId): RowId => ({ context, namespace, name });
