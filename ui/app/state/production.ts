import { isProductionIn, live, lockIn } from 'tauri-plugin-kubetend-api/svelte';

/** Whether the context counts as production in its default namespace. */
export const isProduction = (context: string) => live.byId.get(context)?.production ?? false;

/** Whether any of these namespaces is production. `''` stands for cluster-scoped objects, and `[]` for all namespaces. */
export function hasProduction(context: string, namespaces: string[]): boolean {
  const info = live.byId.get(context);
  if (!info) return false;
  const checked = namespaces.length ? namespaces : [''];
  return checked.some((namespace) => isProductionIn(info, namespace));
}

export function isLockedIn(context: string, namespace: string): boolean {
  const info = live.byId.get(context);
  return !!info && !!lockIn(info, namespace);
}
