//! The fields of a pod that logs, terminals and forwards need, and the request for a container's log.

use std::collections::BTreeMap;

use jiff::Timestamp;
use kube::core::{Request, subresource::LogParams};
use kubetend_common::Result;
use serde::Deserialize;
use serde_json::Value as Json;

use super::{Lines, Session, escape, session::GetRequest};

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Pod {
    pub metadata: PodMetadata,
    pub spec: PodSpec,
    pub status: PodStatus,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PodMetadata {
    pub name: String,
    pub namespace: String,
    pub uid: String,
    pub deletion_timestamp: Option<String>,
    annotations: Annotations,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Annotations {
    #[serde(rename = "kubectl.kubernetes.io/default-container")]
    default_container: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PodSpec {
    pub node_name: String,
    init_containers: Vec<Container>,
    containers: Vec<Container>,
    pub ephemeral_containers: Vec<Container>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Container {
    pub name: String,
    pub stdin: bool,
    pub tty: bool,
    pub ports: Vec<ContainerPort>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ContainerPort {
    pub name: String,
    pub container_port: u16,
    pub protocol: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PodStatus {
    pub phase: String,
    conditions: Vec<BTreeMap<String, Json>>,
    init_container_statuses: Vec<ContainerStatus>,
    container_statuses: Vec<ContainerStatus>,
    ephemeral_container_statuses: Vec<ContainerStatus>,
}

#[derive(Clone, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ContainerStatus {
    pub name: String,
    #[serde(rename = "containerID")]
    pub container_id: String,
    pub restart_count: u32,
    pub state: ContainerState,
    pub last_state: ContainerState,
}

#[derive(Clone, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct ContainerState {
    pub waiting: Option<ContainerStateDetails>,
    pub running: Option<ContainerStateDetails>,
    pub terminated: Option<ContainerStateDetails>,
}

/// The fields of the waiting, running and terminated states, in one type.
#[derive(Clone, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ContainerStateDetails {
    pub reason: String,
    pub message: String,
    pub exit_code: i32,
    pub started_at: Option<String>,
}

impl Pod {
    /// Returns the init, regular and ephemeral containers, which is the order in which they start.
    pub fn containers(&self) -> impl Iterator<Item = &Container> {
        self.spec.init_containers.iter().chain(&self.spec.containers).chain(&self.spec.ephemeral_containers)
    }

    /// Returns the container that kubectl would choose.
    pub fn default_container(&self) -> Option<&Container> {
        let annotated =
            self.containers().find(|container| container.name == self.metadata.annotations.default_container);
        annotated.or(self.spec.containers.first())
    }

    pub fn status_of(&self, container: &str) -> Option<&ContainerStatus> {
        let PodStatus { init_container_statuses, container_statuses, ephemeral_container_statuses, .. } = &self.status;
        let all = [init_container_statuses, container_statuses, ephemeral_container_statuses];
        all.into_iter().flatten().find(|status| status.name == container)
    }

    pub fn is_ready(&self) -> bool {
        let field_is = |condition: &BTreeMap<String, Json>, key, expected: &str| {
            condition.get(key).is_some_and(|value| value == expected)
        };
        let mut conditions = self.status.conditions.iter();
        conditions.any(|condition| field_is(condition, "type", "Ready") && field_is(condition, "status", "True"))
    }
}

/// Which log to read.
pub struct LogTarget<'a> {
    pub pod: &'a str,
    pub container: &'a str,
    /// Whether to read the log of the container's previous run.
    pub previous: bool,
}

/// Which part of a log to read.
#[derive(Clone, Copy, Default)]
pub struct LogRange {
    pub tail: Option<usize>,
    pub last_seconds: Option<u32>,
    pub start: Option<Timestamp>,
    /// Whether to stop at the current end of the log, and not follow it.
    pub once: bool,
}

impl LogRange {
    pub fn since(self, start: Timestamp) -> Self {
        Self { start: Some(start), last_seconds: None, ..self }
    }
}

pub fn pod_path(namespace: &str, name: &str) -> String {
    format!("/api/v1/namespaces/{}/pods/{}", escape(namespace), escape(name))
}

impl Session {
    /// Streams a container's log. Each line begins with its timestamp.
    pub async fn log(&self, namespace: &str, target: &LogTarget<'_>, span: LogRange) -> Result<Lines> {
        let params = LogParams {
            container: Some(target.container.to_owned()),
            follow: !target.previous && !span.once,
            previous: target.previous,
            timestamps: true,
            tail_lines: span.tail.and_then(|tail| tail.try_into().ok()),
            since_seconds: span.last_seconds.map(i64::from),
            since_time: span.start,
            ..LogParams::default()
        };
        let pods = Request::new(format!("/api/v1/namespaces/{}/pods", escape(namespace)));
        let get = GetRequest::from_kube(pods.logs(target.pod, &params), "*/*")?;
        Ok(self.get(GetRequest { streamed: true, ..get }).await?.lines(None))
    }
}
