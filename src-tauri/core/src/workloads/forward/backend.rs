//! Which pod, and which of its ports, a forward leads to now.

use crate::{
    cluster::Pod,
    model::{Error, ErrorCode, Port, Result, WatcherState},
    workloads::{pods::KnownPods, target::Target},
};

#[derive(Clone, PartialEq)]
pub struct Backend {
    pub pod: String,
    uid: String,
    pub port: u16,
}

/// `None` while the pods are not known yet. It stays with `current` as long as no pod is better.
pub fn choose(found: &KnownPods, target: &Target, port: &Port, current: Option<&Backend>) -> Result<Option<Backend>> {
    let port =
        if target.is_service() && !found.service_ports.is_empty() { &behind(found, target, port)? } else { port };
    let is_current = |pod: &Pod| current.is_some_and(|backend| backend.uid == pod.metadata.uid);
    let running = found.pods.values().filter(|pod| pod.status.phase == "Running");
    let has_port = |pod: &Pod| number_in(pod, port).is_some();
    let best = running
        .max_by_key(|pod| (has_port(pod), pod.metadata.deletion_timestamp.is_none(), pod.is_ready(), is_current(pod)));
    match (best, &found.status.error, port) {
        (Some(pod), ..) => {
            let missing = || Error::invalid(format!("the pod {} has no TCP port named {port}", pod.metadata.name));
            let port = number_in(pod, port).ok_or_else(missing)?;
            Ok(Some(Backend { pod: pod.metadata.name.clone(), uid: pod.metadata.uid.clone(), port }))
        }
        // The right to forward is enough, if nothing has to be looked up.
        (None, Some(error), Port::Number(port)) if error.code == ErrorCode::Forbidden && target.is_pod() => {
            Ok(Some(Backend { pod: target.name.clone(), uid: String::new(), port: *port }))
        }
        (None, Some(error), _) => Err(error.clone()),
        (None, None, _) if found.status.state != WatcherState::Live => Ok(None),
        (None, None, _) if target.is_pod() && found.pods.is_empty() => {
            Err(Error::new(ErrorCode::NotFound, format!("there is no {target}")))
        }
        (None, None, _) => Err(Error::new(ErrorCode::Unreachable, format!("{target} has no pod that is running"))),
    }
}

/// The pods' port behind a Service's.
fn behind(found: &KnownPods, service: &Target, port: &Port) -> Result<Port> {
    let tcp = || found.service_ports.iter().filter(|own| own.protocol == "TCP");
    let own = tcp().find(|own| *port == Port::Number(own.port) || *port == Port::Name(own.name.clone()));
    own.map(|own| own.target_port.clone().unwrap_or(Port::Number(own.port))).ok_or_else(|| {
        let others: Vec<_> = tcp().map(|own| format!("{} {}", own.port, own.name).trim_end().to_owned()).collect();
        let others = if others.is_empty() { "none".into() } else { others.join(", ") };
        Error::invalid(format!("{service} has no TCP port {port}; it has {others}"))
    })
}

fn number_in(pod: &Pod, port: &Port) -> Option<u16> {
    match port {
        Port::Number(number) => Some(*number),
        Port::Name(name) => {
            let mut ports = pod.containers().flat_map(|container| &container.ports);
            ports.find(|own| own.name == *name && own.protocol == "TCP").map(|own| own.container_port)
        }
    }
}
