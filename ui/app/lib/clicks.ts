/**
 * Wraps a click handler so that it ignores the second click of a double click. Use it for a button that disappears when
 * it is pressed, because that click would hit whichever button takes its place.
 */
export const single = (handler: () => unknown) => (event: MouseEvent) => {
  if (event.detail < 2) handler();
};
