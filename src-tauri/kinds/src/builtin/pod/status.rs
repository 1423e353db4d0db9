//! The status of a pod and of its containers.

use kubetend_common::text::count;
use serde::Deserialize;

use super::{Pod, spec::Container};
use crate::{health::Condition, meta::Time, summary::text::FieldText};

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PodStatus {
    pub phase: String,
    pub reason: Option<String>,
    pub message: String,
    #[serde(rename = "podIP")]
    pub pod_ip: String,
    #[serde(rename = "podIPs")]
    pub pod_ips: Vec<PodIp>,
    #[serde(rename = "hostIP")]
    pub host_ip: String,
    pub nominated_node_name: String,
    pub start_time: Time,
    pub qos_class: String,
    pub conditions: Vec<Condition>,
    pub init_container_statuses: Vec<ContainerStatus>,
    pub container_statuses: Vec<ContainerStatus>,
    pub ephemeral_container_statuses: Vec<ContainerStatus>,
}

#[derive(Default, Deserialize)]
pub struct PodIp {
    pub ip: String,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ContainerStatus {
    pub name: String,
    #[serde(rename = "containerID")]
    pub container_id: String,
    #[serde(rename = "imageID")]
    pub image_id: String,
    pub ready: bool,
    /// Whether the startup probe has passed.
    pub started: Option<bool>,
    pub restart_count: u64,
    pub state: ContainerState,
    pub last_state: ContainerState,
}

#[derive(Default, Deserialize)]
pub struct ContainerState {
    pub waiting: Waiting,
    pub running: Option<Running>,
    pub terminated: Option<Terminated>,
}

/// Its fields are empty unless the container waits.
#[derive(Default, Deserialize)]
pub struct Waiting {
    pub reason: String,
    pub message: String,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Running {
    pub started_at: Time,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Terminated {
    pub exit_code: Option<i64>,
    pub reason: String,
    pub message: String,
    pub started_at: Time,
    pub finished_at: Time,
}

/// The last restart of one container.
pub struct Restart {
    /// In milliseconds since the epoch.
    pub at: i64,
    /// Such as `web exited with code 1 (3 restarts in all)`.
    pub description: String,
}

impl PodStatus {
    pub fn init_and_regular_containers(&self) -> impl Iterator<Item = &ContainerStatus> {
        self.init_container_statuses.iter().chain(&self.container_statuses)
    }
}

impl Terminated {
    pub fn has_succeeded(&self) -> bool {
        self.exit_code == Some(0)
    }

    /// Returns a phrase such as "was OOMKilled at its 256Mi limit" or "exited with code 1".
    pub fn describe(&self, container: &Container) -> String {
        match (self.reason.as_str(), container.resources.limits.get("memory")) {
            ("OOMKilled", Some(limit)) => format!("was OOMKilled at its {limit} limit"),
            ("OOMKilled", None) => "was OOMKilled, and has no memory limit".into(),
            ("StartError" | "ContainerCannotRun", _) => "cannot run its command".into(),
            _ => format!("exited with code {}", self.exit_code.to_text()),
        }
    }
}

impl Pod {
    pub fn last_restarts(&self) -> Vec<Restart> {
        let last_restart = |status: &ContainerStatus| {
            let container = self.spec.init_and_regular_containers().find(|it| it.name == status.name)?;
            let terminated = status.last_state.terminated.as_ref()?;
            let restarts = count(status.restart_count as usize, "restart");
            let description = format!("{} {} ({restarts} in all)", status.name, terminated.describe(container));
            Some(Restart { at: terminated.finished_at.ms()?, description })
        };
        self.status.init_and_regular_containers().filter_map(last_restart).collect()
    }
}
