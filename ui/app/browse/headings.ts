import type { HeadingMenu } from 'tauri-plugin-kubetend-api/parts/table/Headings.svelte';
import { changeColumn } from '../state/layouts.js';
import { shell } from '../state/shell.svelte.js';
import type { Visit } from '../state/visit.svelte.js';

export const headingMenu =
  (visit: Visit): HeadingMenu =>
  (event, { id, title, isName }, left, right) => {
    const { resource } = visit.place;
    const step = (label: string, run?: () => void) => ({
      label,
      unavailable: run ? undefined : 'It is at the end',
      run,
    });
    const sections = [
      [
        { label: 'Sort ascending', run: () => (visit.sort = { column: id, descending: false }) },
        { label: 'Sort descending', run: () => (visit.sort = { column: id, descending: true }) },
      ],
      [
        step('Move left', left),
        step('Move right', right),
        { label: 'Fit to its text', run: () => changeColumn(resource, id, { width: undefined }) },
        {
          label: 'Hide',
          unavailable: isName ? 'The name is always shown' : undefined,
          run: () => changeColumn(resource, id, { shown: false }),
        },
      ],
      [{ label: 'Choose columns…', run: () => (shell.dialog = 'columns') }],
    ];
    shell.openMenu(title, sections, event);
  };
