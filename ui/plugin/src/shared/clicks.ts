/** For a button that goes away when it is pressed: the rest of a double click would hit whatever takes its place. */
export const single = (act: () => unknown) => (event: MouseEvent) => {
  if (event.detail < 2) act();
};
