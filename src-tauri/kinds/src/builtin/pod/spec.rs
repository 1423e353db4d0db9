//! The spec of a pod or a pod template: its fields, the objects that it names, and the resources that it takes.

use std::fmt;

use serde::{Deserialize, de::IgnoredAny};

use super::affinity::Affinity;
use crate::{
    Selector,
    compute::Amounts,
    effects::Loss,
    meta::{LocalObjectReference, ObjectMeta, StringMap},
    references::References,
    resources::{CLAIMS, CONFIG_MAPS, SECRETS},
    summary::text::format_if_set,
};

#[derive(Default, Deserialize)]
pub struct PodTemplate {
    pub metadata: ObjectMeta,
    pub spec: PodSpec,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PodSpec {
    pub node_name: String,
    pub service_account_name: Option<String>,
    pub restart_policy: String,
    pub host_network: bool,
    pub init_containers: Vec<Container>,
    pub containers: Vec<Container>,
    pub ephemeral_containers: Vec<Container>,
    pub resources: ResourceRequirements,
    /// What the runtime class takes on top of the containers.
    overhead: StringMap,
    pub volumes: Vec<Volume>,
    pub image_pull_secrets: Vec<LocalObjectReference>,
    pub node_selector: StringMap,
    pub affinity: Affinity,
    pub scheduler_name: String,
    pub scheduling_gates: Vec<LocalObjectReference>,
    pub topology_spread_constraints: Vec<TopologySpreadConstraint>,
    pub priority_class_name: String,
    pub priority: Option<i64>,
    pub runtime_class_name: String,
    pub readiness_gates: Vec<ReadinessGate>,
    pub tolerations: Vec<Taint>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Container {
    pub name: String,
    pub image: String,
    pub command: Vec<String>,
    pub args: Vec<String>,
    pub ports: Vec<ContainerPort>,
    pub resources: ResourceRequirements,
    /// `Always` makes an init container a sidecar.
    pub restart_policy: String,
    pub startup_probe: Option<Probe>,
    pub readiness_probe: Option<Probe>,
    pub liveness_probe: Option<Probe>,
    pub env: Vec<EnvVar>,
    pub env_from: Vec<EnvSource>,
    pub volume_mounts: Vec<VolumeMount>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ContainerPort {
    pub name: String,
    pub container_port: String,
    pub host_port: String,
    pub protocol: String,
}

#[derive(Default, Deserialize)]
pub struct ResourceRequirements {
    pub requests: StringMap,
    pub limits: StringMap,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Probe {
    pub http_get: ProbeHandler,
    pub tcp_socket: ProbeHandler,
    pub grpc: ProbeHandler,
    pub exec: ProbeHandler,
    pub initial_delay_seconds: Option<u64>,
    pub period_seconds: Option<u64>,
    pub timeout_seconds: Option<u64>,
    pub success_threshold: Option<u64>,
    pub failure_threshold: Option<u64>,
}

/// Each type of handler sets only its own fields.
#[derive(Default, Deserialize)]
pub struct ProbeHandler {
    pub port: String,
    pub scheme: String,
    pub host: String,
    pub path: String,
    pub command: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct EnvVar {
    pub name: String,
    pub value: String,
    pub value_from: Option<EnvSource>,
}

/// A variable's `valueFrom`, or an item of `envFrom`.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct EnvSource {
    config_map_ref: Option<DataSource>,
    config_map_key_ref: Option<DataSource>,
    secret_ref: Option<DataSource>,
    secret_key_ref: Option<DataSource>,
    pub prefix: String,
    pub field_ref: FieldSource,
    pub resource_field_ref: FieldSource,
}

impl EnvSource {
    pub fn config_map(&self) -> Option<&DataSource> {
        self.config_map_ref.as_ref().or(self.config_map_key_ref.as_ref())
    }

    pub fn secret(&self) -> Option<&DataSource> {
        self.secret_ref.as_ref().or(self.secret_key_ref.as_ref())
    }
}

/// A ConfigMap or a Secret, or one key of it.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct DataSource {
    pub name: Option<String>,
    /// A Secret volume has this in place of `name`.
    secret_name: Option<String>,
    pub key: String,
    optional: bool,
}

impl DataSource {
    fn add_to(&self, references: &mut References, resource: &'static str) {
        let name = if self.secret_name.is_some() { &self.secret_name } else { &self.name };
        references.add(resource, name, self.optional);
    }
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct FieldSource {
    pub field_path: String,
    pub resource: String,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct VolumeMount {
    pub name: String,
    pub mount_path: String,
    pub sub_path: String,
    pub read_only: bool,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Volume {
    name: String,
    config_map: DataSource,
    secret: DataSource,
    persistent_volume_claim: ClaimSource,
    projected: ProjectedVolume,
    pub empty_dir: Option<IgnoredAny>,
    ephemeral: Option<IgnoredAny>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct ClaimSource {
    claim_name: Option<String>,
}

#[derive(Default, Deserialize)]
struct ProjectedVolume {
    sources: Vec<Projection>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Projection {
    config_map: DataSource,
    secret: DataSource,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct TopologySpreadConstraint {
    pub topology_key: String,
    pub when_unsatisfiable: String,
    pub max_skew: u64,
    pub label_selector: Selector,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ReadinessGate {
    pub condition_type: String,
}

/// A node's taint, or a pod's toleration of one.
#[derive(Default, Deserialize, PartialEq)]
#[serde(rename_all = "camelCase")]
pub struct Taint {
    pub key: String,
    value: String,
    pub effect: String,
    operator: String,
    toleration_seconds: Option<i64>,
}

impl Taint {
    pub fn unschedulable() -> Self {
        Self { key: "node.kubernetes.io/unschedulable".into(), effect: "NoSchedule".into(), ..Self::default() }
    }

    pub fn tolerates(&self, taint: &Self) -> bool {
        let has_key = self.key.is_empty() || self.key == taint.key;
        let has_effect = self.effect.is_empty() || self.effect == taint.effect;
        has_key && has_effect && (self.operator == "Exists" || self.value == taint.value)
    }
}

impl fmt::Display for Taint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let value = format_if_set("={}", &self.value);
        let effect = format_if_set(":{}", &self.effect);
        let duration = format_if_set(" for {}s", &self.toleration_seconds);
        let operator = if self.operator == "Exists" && !self.key.is_empty() { " op=Exists" } else { "" };
        write!(f, "{}{value}{effect}{operator}{duration}", self.key)
    }
}

/// Returns whether a volume is the kubelet's own, which holds the token and the cluster's CA certificate.
pub fn is_token_volume(name: &str) -> bool {
    name.starts_with("kube-api-access-")
}

impl PodSpec {
    /// Returns the containers in the order in which they start.
    pub fn init_and_regular_containers(&self) -> impl Iterator<Item = &Container> {
        self.init_containers.iter().chain(&self.containers)
    }

    /// Returns whether each container has a list of ports, and nothing shows that it listens on others.
    pub(crate) fn seems_to_declare_all_ports(&self) -> bool {
        let probes = self.containers.iter().flat_map(|it| [&it.startup_probe, &it.readiness_probe, &it.liveness_probe]);
        let mut probed_ports = probes.flatten().flat_map(|it| [&it.http_get.port, &it.tcp_socket.port, &it.grpc.port]);
        self.containers.iter().all(|container| !container.ports.is_empty())
            && probed_ports.all(|port| port.is_empty() || self.port_number(port).is_some())
    }

    /// Returns the number of a port that a container declares.
    pub(crate) fn port_number(&self, number_or_name: &str) -> Option<u64> {
        let mut ports = self.init_and_regular_containers().flat_map(|container| &container.ports);
        ports
            .find(|port| port.container_port == number_or_name || port.name == number_or_name)?
            .container_port
            .parse()
            .ok()
    }

    pub(crate) fn add_references(&self, references: &mut References) {
        for volume in self.volumes.iter().filter(|volume| !is_token_volume(&volume.name)) {
            volume.config_map.add_to(references, CONFIG_MAPS);
            volume.secret.add_to(references, SECRETS);
            references.add(CLAIMS, &volume.persistent_volume_claim.claim_name, false);
            for projection in &volume.projected.sources {
                projection.config_map.add_to(references, CONFIG_MAPS);
                projection.secret.add_to(references, SECRETS);
            }
        }
        for container in self.init_and_regular_containers() {
            let of_variables = container.env.iter().filter_map(|variable| variable.value_from.as_ref());
            for source in of_variables.chain(&container.env_from) {
                if let Some(config_map) = source.config_map() {
                    config_map.add_to(references, CONFIG_MAPS);
                }
                if let Some(secret) = source.secret() {
                    secret.add_to(references, SECRETS);
                }
            }
        }
        for secret in &self.image_pull_secrets {
            references.add(SECRETS, &secret.name, true);
        }
    }

    /// Returns what is lost when a pod with this spec is deleted. `title` names the pod or its workload.
    pub(crate) fn ephemeral_volume_loss(&self, title: &str) -> Option<Loss> {
        let name = &self.volumes.iter().find(|volume| volume.ephemeral.is_some())?.name;
        let message = format!("{title} has the ephemeral volume {name}. Its claim and data are deleted with each pod.");
        Some(Loss::new(message).needing_name())
    }

    pub fn requests(&self) -> Amounts {
        self.total(|resources| &resources.requests).plus(Amounts::parse(&self.overhead))
    }

    /// If one long-running container has no limit, the pod has none, unless it sets its own.
    pub fn limits(&self) -> Amounts {
        let total = self.total(|resources| &resources.limits);
        let own = Amounts::parse(&self.resources.limits);
        let overhead = Amounts::parse(&self.overhead);
        let of_containers: Vec<_> = self.long_running().map(|it| Amounts::parse(&it.resources.limits)).collect();
        Amounts::from_fn(|resource| {
            let are_all_limited = of_containers.iter().all(|limits| limits.get(resource).is_some());
            let limit = if are_all_limited { total.get(resource) } else { own.get(resource) };
            Some(limit? + overhead.get(resource).unwrap_or(0.0))
        })
    }

    /// Sums the limits that are set, as `kubectl describe node` does.
    pub(crate) fn declared_limits(&self) -> Amounts {
        let total = self.total(|resources| &resources.limits);
        let overhead = Amounts::parse(&self.overhead);
        Amounts::from_fn(|resource| Some(total.get(resource)? + overhead.get(resource).unwrap_or(0.0)))
    }

    /// Returns the regular containers and the sidecars.
    fn long_running(&self) -> impl Iterator<Item = &Container> {
        self.containers.iter().chain(self.init_containers.iter().filter(|container| container.is_sidecar()))
    }

    /// Counts as the scheduler does: the pod's own amount if it has one, or else the larger of the long-running
    /// containers' sum and the peak during initialization.
    fn total(&self, field: impl Fn(&ResourceRequirements) -> &StringMap) -> Amounts {
        let of_container = |container: &Container| Amounts::parse(field(&container.resources));
        let own = Amounts::parse(field(&self.resources));
        let sum = self.long_running().map(of_container).fold(Amounts::default(), Amounts::plus);
        // An init container runs beside the sidecars that come before it.
        let mut started_sidecars = Amounts::default();
        let mut during_init = Vec::new();
        for container in &self.init_containers {
            let running = started_sidecars.plus(of_container(container));
            if container.is_sidecar() {
                started_sidecars = running;
            }
            during_init.push(running);
        }
        Amounts::from_fn(|resource| {
            let candidates = during_init.iter().chain([&sum]).filter_map(|amounts| amounts.get(resource));
            own.get(resource).or(candidates.reduce(f64::max))
        })
    }
}

impl Container {
    pub(super) fn is_sidecar(&self) -> bool {
        self.restart_policy == "Always"
    }
}
