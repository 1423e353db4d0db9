/** Actions that ask what is broken, what has changed, and how it differs. */

import { live } from 'tauri-plugin-kubetend-api/parts/shared/live.svelte.js';
import type { InsightPage } from '../state/formats.js';
import { shell } from '../state/shell.svelte.js';
import { withoutView, type Action, type Scope } from './action.js';

const page = (insight: InsightPage, name: string, key: string): Action => ({
  name,
  keys: [key],
  needs: 'open_insight',
  unavailable: withoutView,
  run: ({ tab }) => tab.openInsight(insight),
});

export const ASKING: Action[] = [
  page('problems', 'Problems across kinds', '1'),
  page('timeline', 'What changed', '2'),
  page('helm', 'Helm releases', '3'),
  {
    ...page('drift', 'Drift of this kind', '4'),
    unavailable: (scope) =>
      withoutView(scope) || (scope.tab.place.contexts.length < 2 && 'It takes two ticked contexts'),
  },
];

/** One row is compared with its namesake in another context, the ticked ones first. */
function compare({ tab: { place, table }, rows: [row, other] }: Scope) {
  if (!row) return;
  const left = { ...row, resource: place.resource };
  if (other) return shell.openComparison(left, { ...other, resource: place.resource });
  const contexts = [...new Set([...place.contexts, ...live.contexts.map(({ id }) => id)])].filter(
    (id) => id !== row.context,
  );
  const items = contexts.map((context) => ({
    label: live.name(context),
    context,
    run: () => shell.openComparison(left, { ...left, context }),
  }));
  shell.openMenu('Compare with', [items], table?.selectedBox ?? document.querySelector('h1'));
}

export const COMPARE: Action = {
  name: 'Compare…',
  keys: ['='],
  objects: { most: 2 },
  needs: 'open_insight',
  unavailable: ({ rows }) => rows.length < 2 && live.contexts.length < 2 && 'Select two rows',
  run: compare,
};
