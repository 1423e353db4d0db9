import type { Kind } from 'tauri-plugin-kubetend-api';

const GROUPS: Record<string, string> = {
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

/** `StatefulSets`: the plural, in the kind's own capitals. */
export function kindLabel({ kind, resource }: Pick<Kind, 'kind' | 'resource'>): string {
  const plural = resource.split('.')[0] ?? '';
  if (plural[0] !== kind[0]?.toLowerCase()) return kind || plural;
  return [...plural].map((letter, index) => (kind[index]?.toLowerCase() === letter ? kind[index] : letter)).join('');
}

/** The everyday kinds by purpose, then the rest by API group, with Kubernetes' own last. */
export function grouped(kinds: Kind[]): { name: string; kinds: Kind[] }[] {
  const rest = new Map(kinds.map((kind) => [kind.resource, kind]));
  const take = (resource: string) => {
    const kind = rest.get(resource);
    rest.delete(resource);
    return kind ?? [];
  };
  const everyday = Object.entries(GROUPS).map(([name, resources]) => ({
    name,
    kinds: resources.split(' ').flatMap(take),
  }));
  const isBuiltIn = ({ group }: Kind) => /^[^.]*$|^(?!gateway\.|snapshot\.).*\.k8s\.io$/.test(group);
  const others = [...rest.values()].sort((a, b) => (a.resource < b.resource ? -1 : 1));
  const groups = [...new Set(others.filter((kind) => !isBuiltIn(kind)).map(({ group }) => group))].sort();
  const custom = groups.map((name) => ({ name, kinds: others.filter(({ group }) => group === name) }));
  return [...everyday, ...custom, { name: 'More', kinds: others.filter(isBuiltIn) }].filter(
    ({ kinds }) => kinds.length,
  );
}
