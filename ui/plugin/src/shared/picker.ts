/** The height of a context in the picker, in pixels. */
export const ROW_HEIGHT = 26;
/** With more contexts than this, the picker has a search. */
export const MAX_ROWS_WITHOUT_SEARCH = 8;
