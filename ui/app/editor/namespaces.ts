import type { Preview } from 'tauri-plugin-kubetend-api';

/** Objects that name no namespace and so go to their context's, while the table shows other namespaces. */
export interface NamespaceMismatch {
  namespace: string;
  objects: number;
  /** The namespaces that the text's other objects name. */
  named: string[];
}

/** `viewed` are the table's namespaces. Without any, the table shows the context's own, or all. */
export function namespaceMismatch({ objects }: Preview, viewed: string[] | null): NamespaceMismatch | undefined {
  const defaulted = objects.filter(({ omitsNamespace }) => omitsNamespace);
  const namespace = defaulted[0]?.namespace;
  if (!namespace || !viewed?.length || viewed.includes(namespace)) return undefined;
  const named = objects.flatMap((object) => (object.omitsNamespace ? [] : (object.namespace ?? [])));
  return { namespace, objects: defaulted.length, named: [...new Set(named)] };
}
