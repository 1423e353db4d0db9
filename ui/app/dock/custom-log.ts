/** Opens the log of the pods that a custom kind's rule file names. */

import { openInsight, type LogSource, type RowId } from 'tauri-plugin-kubetend-api';
import type { Dock } from '../state/dock.svelte.js';
import { notices } from '../state/notices.svelte.js';

/** Reads the label selector of an object's pods from its summary. */
function readPodSelector(resource: string, { context, namespace, name }: RowId): Promise<string> {
  return new Promise((resolve, reject) => {
    const opening = openInsight(
      { about: 'summary', context, resource, namespace, name },
      ({ answer, isLoading, sources }) => {
        const selector = answer.about === 'summary' && answer.podSelector;
        if (!selector && isLoading) return;
        void opening.then((insight) => insight.close());
        const error = sources.find((source) => source.resource === resource)?.status.error;
        if (selector) resolve(selector);
        else reject(new Error(error?.message ?? `No pods are known for ${name}. A rule file can name them.`));
      },
      { name: 'logs', keepStopped: true, onError: reject },
    );
    opening.catch(reject);
  });
}

export function showCustomLog(dock: Dock, resource: string, rows: RowId[]) {
  const sourceOf = async (row: RowId): Promise<LogSource> => ({
    context: row.context,
    namespace: row.namespace,
    selector: await readPodSelector(resource, row),
  });
  Promise.all(rows.map(sourceOf)).then((sources) => dock.showLog(sources), notices.showError);
}
