/** The projects that own API groups, by the groups' domains. */
const PROJECTS = new Map(
  Object.entries({
    'argoproj.io': 'Argo',
    'cert-manager.io': 'cert-manager',
    'cilium.io': 'Cilium',
    'cluster.x-k8s.io': 'Cluster API',
    'cnpg.io': 'CloudNativePG',
    'crossplane.io': 'Crossplane',
    'external-secrets.io': 'External Secrets',
    'fluxcd.io': 'Flux',
    'gateway.networking.k8s.io': 'Gateway API',
    'istio.io': 'Istio',
    'karpenter.k8s.aws': 'Karpenter',
    'karpenter.sh': 'Karpenter',
    'keda.sh': 'KEDA',
    'knative.dev': 'Knative',
    'kubevirt.io': 'KubeVirt',
    'kyverno.io': 'Kyverno',
    'monitoring.coreos.com': 'Prometheus Operator',
    'projectcalico.org': 'Calico',
    'rook.io': 'Rook',
    'snapshot.storage.k8s.io': 'Volume snapshots',
    'strimzi.io': 'Strimzi',
    'tekton.dev': 'Tekton',
    'velero.io': 'Velero',
  }),
);

/** The domains under which unrelated projects have their groups. */
const SHARED_DOMAINS = ['k8s.io', 'x-k8s.io', 'k8s.aws', 'coreos.com', 'github.io', 'google.com', 'co.uk'];

/** Names the operator of an API group. An unknown one goes by its domain, so that all of its groups stay together. */
export function operatorOf(group: string): string {
  const labels = group.split('.');
  const domains = labels.map((_, index) => labels.slice(index).join('.'));
  const project = domains.map((domain) => PROJECTS.get(domain)).find(Boolean);
  const isShared = SHARED_DOMAINS.includes(labels.slice(-2).join('.'));
  return project ?? labels.slice(isShared ? -3 : -2).join('.');
}
