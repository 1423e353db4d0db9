import type { Preview } from 'tauri-plugin-kubetend-api';

/** Objects that go to their context's namespace, while the user looks at other namespaces. */
export interface OutOfView {
  namespace: string;
  objects: number;
  /** Whether no object of the text goes to any other namespace. */
  isAll: boolean;
}

/** `viewed` are the table's namespaces. Without any, the table shows the context's own, or all. */
export function outOfView(preview: Preview, namespace: string, viewed: string[] | null): OutOfView | undefined {
  if (!viewed?.length || viewed.includes(namespace)) return undefined;
  const namespaces = preview.objects.flatMap((object) => object.namespace ?? []);
  const objects = namespaces.filter((it) => it === namespace).length;
  return objects ? { namespace, objects, isAll: objects === namespaces.length } : undefined;
}
