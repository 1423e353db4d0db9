//! The names of resources, as discovery gives them.

pub const API_SERVICES: &str = "apiservices.apiregistration.k8s.io";
pub const APPLICATION_SETS: &str = "applicationsets.argoproj.io";
pub const APPLICATIONS: &str = "applications.argoproj.io";
pub const AUTOSCALERS: &str = "horizontalpodautoscalers.autoscaling";
pub const BUDGETS: &str = "poddisruptionbudgets.policy";
pub const CERTIFICATE_SIGNING_REQUESTS: &str = "certificatesigningrequests.certificates.k8s.io";
pub const CLAIMS: &str = "persistentvolumeclaims";
pub const CLUSTER_ROLE_BINDINGS: &str = "clusterrolebindings.rbac.authorization.k8s.io";
pub const CLUSTER_ROLES: &str = "clusterroles.rbac.authorization.k8s.io";
pub const CONFIG_MAPS: &str = "configmaps";
pub const CONTROLLER_REVISIONS: &str = "controllerrevisions.apps";
pub const CRDS: &str = "customresourcedefinitions.apiextensions.k8s.io";
pub const CRON_JOBS: &str = "cronjobs.batch";
pub const DAEMON_SETS: &str = "daemonsets.apps";
pub const DEPLOYMENTS: &str = "deployments.apps";
pub const ENDPOINT_SLICES: &str = "endpointslices.discovery.k8s.io";
pub const EVENTS: &str = "events";
pub const EVENTS_V1: &str = "events.events.k8s.io";
pub const GATEWAYS: &str = "gateways.gateway.networking.k8s.io";
pub const HELM_CHARTS: &str = "helmcharts.source.toolkit.fluxcd.io";
pub const HELM_RELEASES: &str = "helmreleases.helm.toolkit.fluxcd.io";
pub const HTTP_ROUTES: &str = "httproutes.gateway.networking.k8s.io";
pub const INGRESS_CLASSES: &str = "ingressclasses.networking.k8s.io";
pub const INGRESSES: &str = "ingresses.networking.k8s.io";
pub const JOBS: &str = "jobs.batch";
pub const KUSTOMIZATIONS: &str = "kustomizations.kustomize.toolkit.fluxcd.io";
pub const LIMIT_RANGES: &str = "limitranges";
pub const MUTATING_WEBHOOKS: &str = "mutatingwebhookconfigurations.admissionregistration.k8s.io";
pub const NAMESPACES: &str = "namespaces";
pub const NETWORK_POLICIES: &str = "networkpolicies.networking.k8s.io";
pub const NODES: &str = "nodes";
pub const PODS: &str = "pods";
pub const PRIORITY_CLASSES: &str = "priorityclasses.scheduling.k8s.io";
pub const REPLICA_SETS: &str = "replicasets.apps";
pub const REPLICATION_CONTROLLERS: &str = "replicationcontrollers";
pub const RESOURCE_CLAIMS: &str = "resourceclaims.resource.k8s.io";
pub const RESOURCE_QUOTAS: &str = "resourcequotas";
pub const ROLE_BINDINGS: &str = "rolebindings.rbac.authorization.k8s.io";
pub const ROLES: &str = "roles.rbac.authorization.k8s.io";
pub const ROLLOUTS: &str = "rollouts.argoproj.io";
pub const RUNTIME_CLASSES: &str = "runtimeclasses.node.k8s.io";
pub const SECRETS: &str = "secrets";
pub const SERVICE_ACCOUNTS: &str = "serviceaccounts";
pub const SERVICES: &str = "services";
pub const STATEFUL_SETS: &str = "statefulsets.apps";
pub const STORAGE_CLASSES: &str = "storageclasses.storage.k8s.io";
pub const VALIDATING_WEBHOOKS: &str = "validatingwebhookconfigurations.admissionregistration.k8s.io";
pub const VOLUME_ATTACHMENTS: &str = "volumeattachments.storage.k8s.io";
pub const VOLUMES: &str = "persistentvolumes";

/// The network plugins' own policies, which can allow what the NetworkPolicies do not.
pub const PLUGIN_POLICIES: [&str; 2] = ["ciliumnetworkpolicies.cilium.io", "networkpolicies.crd.projectcalico.org"];
/// The same, for the whole cluster.
pub const CLUSTER_PLUGIN_POLICIES: [&str; 3] = [
    "ciliumclusterwidenetworkpolicies.cilium.io",
    "globalnetworkpolicies.crd.projectcalico.org",
    "adminnetworkpolicies.policy.networking.k8s.io",
];

/// The GitOps objects that apply other objects.
pub const GITOPS_DEPLOYERS: [&str; 3] = [APPLICATIONS, KUSTOMIZATIONS, HELM_RELEASES];
/// The kinds that Flux gets manifests and charts from.
pub const FLUX_SOURCES: [&str; 5] = [
    "gitrepositories.source.toolkit.fluxcd.io",
    "ocirepositories.source.toolkit.fluxcd.io",
    "helmrepositories.source.toolkit.fluxcd.io",
    "buckets.source.toolkit.fluxcd.io",
    HELM_CHARTS,
];

/// The workloads that have rollouts.
pub const WORKLOADS: [&str; 3] = [DEPLOYMENTS, STATEFUL_SETS, DAEMON_SETS];

/// The resources whose content the cluster rewrites every few seconds.
pub const ALWAYS_CHANGING: [&str; 5] = ["leases.coordination.k8s.io", EVENTS, EVENTS_V1, "endpoints", ENDPOINT_SLICES];

/// Returns the API group, which is `""` for the core group.
pub fn group_of(resource: &str) -> &str {
    resource.split_once('.').map_or("", |(_, group)| group)
}

/// Returns the resource that a kind has by convention. It is for when discovery cannot be asked.
pub fn conventional_resource(group: &str, kind: &str) -> String {
    let singular = kind.to_lowercase();
    let plural = match singular.strip_suffix('y').filter(|stem| !stem.ends_with(['a', 'e', 'o'])) {
        Some(stem) => format!("{stem}ies"),
        None if singular.ends_with('s') => format!("{singular}es"),
        None => format!("{singular}s"),
    };
    if group.is_empty() { plural } else { format!("{plural}.{group}") }
}

/// The groups of Kubernetes itself that end in `.k8s.io`, without that suffix. Add-ons use the suffix too.
const BUILT_IN_GROUPS: [&str; 21] = [
    "admissionregistration",
    "apiextensions",
    "apiregistration",
    "authentication",
    "authorization",
    "certificates",
    "coordination",
    "custom.metrics",
    "discovery",
    "events",
    "external.metrics",
    "flowcontrol.apiserver",
    "internal.apiserver",
    "metrics",
    "networking",
    "node",
    "rbac.authorization",
    "resource",
    "scheduling",
    "storage",
    "storagemigration",
];

/// Returns whether an add-on defines the resource, with a CRD or an aggregated server.
pub fn is_custom(resource: &str) -> bool {
    let group = group_of(resource);
    group.contains('.') && !group.strip_suffix(".k8s.io").is_some_and(|name| BUILT_IN_GROUPS.contains(&name))
}

/// Returns whether a custom kind usually has an object for each pod or each scan, which is too much to read whole.
pub fn is_numerous(resource: &str) -> bool {
    let plural = resource.split('.').next().unwrap_or_default();
    ["reports", "endpoints", "identities"].iter().any(|suffix| plural.ends_with(suffix))
}
