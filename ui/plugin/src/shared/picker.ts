/** In pixels. */
export const ROW = 26;
/** With more contexts than this, there is a search. */
export const MOST_ROWS = 8;
