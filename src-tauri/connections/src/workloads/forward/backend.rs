//! Chooses the pod and the port that a forward connects to.

use std::sync::Arc;

use kubetend_client::Pod;
use kubetend_common::{Error, ErrorCode, Result, WatcherState};

use crate::{
    model::Port,
    workloads::{pods::KnownPods, target::Target},
};

#[derive(Clone, PartialEq)]
pub struct Backend {
    pub pod: String,
    uid: String,
    pub port: u16,
}

/// Returns `None` while the pods are not known yet. It keeps the `current` pod as long as no other pod is better.
pub fn choose(known: &KnownPods, target: &Target, port: &Port, current: Option<&Backend>) -> Result<Option<Backend>> {
    let is_service_port = target.is_service() && !known.service_ports.is_empty();
    let port = if is_service_port { &service_target_port(known, target, port)? } else { port };
    if let Some(pod) = best_pod(known, port, current) {
        let missing = || Error::invalid(format!("the pod {} has no TCP port named {port}", pod.metadata.name));
        let port = port_number(pod, port).ok_or_else(missing)?;
        return Ok(Some(Backend { pod: pod.metadata.name.clone(), uid: pod.metadata.uid.clone(), port }));
    }
    if let Some(error) = &known.status.error {
        return match port {
            // A pod's name and a port number need no lookup, so the permission to port-forward is enough.
            Port::Number(port) if error.code == ErrorCode::Forbidden && target.is_pod() => {
                Ok(Some(Backend { pod: target.name.clone(), uid: String::new(), port: *port }))
            }
            _ => Err(error.clone()),
        };
    }
    if known.status.state != WatcherState::Live {
        return Ok(None);
    }
    if target.is_pod() && known.pods.is_empty() {
        return Err(Error::new(ErrorCode::NotFound, format!("there is no {target}")));
    }
    Err(Error::new(ErrorCode::Unreachable, format!("{target} has no pod that is running")))
}

fn best_pod<'a>(known: &'a KnownPods, port: &Port, current: Option<&Backend>) -> Option<&'a Arc<Pod>> {
    let running = known.pods.values().filter(|pod| pod.status.phase == "Running");
    running.max_by_key(|pod| {
        let has_port = port_number(pod, port).is_some();
        let is_terminating = pod.metadata.deletion_timestamp.is_some();
        let is_current = current.is_some_and(|backend| backend.uid == pod.metadata.uid);
        // The criteria are in order of priority.
        (has_port, !is_terminating, pod.is_ready(), is_current)
    })
}

/// Returns the `targetPort` of one of a Service's TCP ports.
fn service_target_port(known: &KnownPods, service: &Target, port: &Port) -> Result<Port> {
    let tcp_ports = || known.service_ports.iter().filter(|it| it.protocol == "TCP");
    let matching = tcp_ports().find(|it| *port == Port::Number(it.port) || *port == Port::Name(it.name.clone()));
    if let Some(service_port) = matching {
        return Ok(service_port.target_port.clone().unwrap_or(Port::Number(service_port.port)));
    }
    let others: Vec<_> = tcp_ports().map(|it| format!("{} {}", it.port, it.name).trim_end().to_owned()).collect();
    let others = if others.is_empty() { "none".into() } else { others.join(", ") };
    Err(Error::invalid(format!("{service} has no TCP port {port}; it has {others}")))
}

/// Looks up a named port among the pod's TCP container ports.
fn port_number(pod: &Pod, port: &Port) -> Option<u16> {
    match port {
        Port::Number(number) => Some(*number),
        Port::Name(name) => {
            let mut ports = pod.containers().flat_map(|container| &container.ports);
            ports.find(|it| it.name == *name && it.protocol == "TCP").map(|it| it.container_port)
        }
    }
}
