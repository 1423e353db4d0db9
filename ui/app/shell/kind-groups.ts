import type { Kind } from 'tauri-plugin-kubetend-api';
import { operatorOf } from './operators.js';

const COMMON_GROUPS: Record<string, string> = {
  Workloads:
    'pods deployments.apps statefulsets.apps daemonsets.apps replicasets.apps jobs.batch cronjobs.batch horizontalpodautoscalers.autoscaling',
  Cluster: 'nodes namespaces events customresourcedefinitions.apiextensions.k8s.io',
  Network: 'services ingresses.networking.k8s.io endpointslices.discovery.k8s.io networkpolicies.networking.k8s.io',
  Configuration: 'configmaps secrets resourcequotas limitranges poddisruptionbudgets.policy',
  Storage: 'persistentvolumeclaims persistentvolumes storageclasses.storage.k8s.io',
  Access: [
    'serviceaccounts',
    ...['roles', 'rolebindings', 'clusterroles', 'clusterrolebindings'].map(
      (name) => `${name}.rbac.authorization.k8s.io`,
    ),
  ].join(' '),
};

export const apiGroupOf = (resource: string) => resource.split('.').slice(1).join('.');

/** A built-in group has no dot or ends in `.k8s.io`. The Gateway API and volume snapshots are add-ons despite that suffix. */
export const isCustom = (resource: string) =>
  !/^[^.]*$|^(?!gateway\.|snapshot\.).*\.k8s\.io$/.test(apiGroupOf(resource));

/** Returns the plural with the kind's own capitals, such as `StatefulSets`. */
export function kindLabel({ kind, resource }: Pick<Kind, 'kind' | 'resource'>): string {
  const plural = resource.split('.')[0] ?? '';
  // The metrics API names its resources `pods` and `nodes` too.
  if (resource === 'pods.metrics.k8s.io') return 'PodMetrics';
  if (resource === 'nodes.metrics.k8s.io') return 'NodeMetrics';
  if (plural[0] !== kind[0]?.toLowerCase()) return kind || plural;
  return [...plural].map((letter, index) => (kind[index]?.toLowerCase() === letter ? kind[index] : letter)).join('');
}

/**
 * Groups kinds for the sidebar: common kinds by purpose, then custom kinds by operator, then the other built-in kinds.
 */
export function groupKinds(kinds: Kind[]): { name: string; kinds: Kind[] }[] {
  const ungrouped = new Map(kinds.map((kind) => [kind.resource, kind]));
  const take = (resource: string) => {
    const kind = ungrouped.get(resource);
    ungrouped.delete(resource);
    return kind ?? [];
  };
  const common = Object.entries(COMMON_GROUPS).map(([name, resources]) => ({
    name,
    kinds: resources.split(' ').flatMap(take),
  }));
  const isBuiltIn = ({ resource }: Kind) => !isCustom(resource);
  const others = [...ungrouped.values()].sort((a, b) => (a.resource < b.resource ? -1 : 1));
  const byOperator = new Map<string, Kind[]>();
  for (const kind of others.filter((kind) => !isBuiltIn(kind))) {
    const operator = operatorOf(kind.group);
    byOperator.set(operator, [...(byOperator.get(operator) ?? []), kind]);
  }
  const custom = [...byOperator].map(([name, kinds]) => ({ name, kinds }));
  custom.sort((a, b) => (a.name.toLowerCase() < b.name.toLowerCase() ? -1 : 1));
  const more = { name: 'More', kinds: others.filter(isBuiltIn) };
  return [...common, ...custom, more].filter(({ kinds }) => kinds.length);
}
