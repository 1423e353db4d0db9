import type { RowId } from 'tauri-plugin-kubetend-api';

/** What each form of options is given. */
export interface Options {
  resource: string;
  /** The first of the rows. */
  row: RowId;
  /** With nothing, the form is incomplete. */
  onchange: (options?: object) => void;
}

/** A whole number that was typed. NaN if it is something else, undefined if nothing was. */
export const wholeNumber = (text: string) =>
  !text.trim() ? undefined : /^\s*\d{1,9}\s*$/.test(text) ? Number(text) : NaN;
