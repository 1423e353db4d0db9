/** Decides whether a namespace of a context is production or locked. `''` stands for cluster-scoped objects. */

import type { ContextInfo, Lock } from 'tauri-plugin-kubetend-api';

export function isProductionIn({ production, productionNamespaces }: ContextInfo, namespace: string): boolean {
  if (!productionNamespaces.length) return production;
  return !namespace || productionNamespaces.includes(namespace);
}

export function lockIn(context: ContextInfo, namespace: string): Lock | null {
  if (context.lock && context.lock !== 'production') return context.lock;
  return isProductionIn(context, namespace) && !context.unlockedUntil ? 'production' : null;
}
