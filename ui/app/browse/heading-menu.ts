import type { ElementEvents } from 'tauri-plugin-kubetend-api/table';
import { changeColumn, setCustomColumn } from '../state/layouts.js';
import { shell } from '../state/shell.svelte.js';
import type { Visit } from '../state/visit.svelte.js';

type Heading = NonNullable<ElementEvents['kubetend-menu']['heading']>;

/** Opens the context menu of a column's heading. */
export function openHeadingMenu(visit: Visit, { column, moveLeft, moveRight }: Heading, event: MouseEvent) {
  const { id, title, isName } = column;
  const { resource } = visit.place;
  const moveItem = (label: string, run?: () => void) => ({
    label,
    unavailable: run ? undefined : 'The column is already at the edge',
    run,
  });
  const customSpec = /^@custom:(.*)/s.exec(id)?.[1];
  const sections = [
    [
      { label: 'Sort ascending', run: () => (visit.sort = { column: id, descending: false }) },
      { label: 'Sort descending', run: () => (visit.sort = { column: id, descending: true }) },
    ],
    [
      moveItem('Move left', moveLeft),
      moveItem('Move right', moveRight),
      { label: 'Fit to its text', run: () => changeColumn(resource, id, { width: undefined }) },
      // A custom column costs a watcher, so it is removed instead of hidden.
      customSpec
        ? { label: 'Remove', run: () => setCustomColumn(resource, customSpec, false) }
        : {
            label: 'Hide',
            unavailable: isName ? 'The name is always shown' : undefined,
            run: () => changeColumn(resource, id, { shown: false }),
          },
    ],
    [{ label: 'Choose columns…', run: () => (shell.dialog = 'columns') }],
  ];
  shell.openMenu(title, sections, event);
}
