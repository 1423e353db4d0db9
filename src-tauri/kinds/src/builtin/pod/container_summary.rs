//! Summarizes each container of a pod or a pod template, with the labels of `kubectl describe`.

use super::{
    spec::{Container, ContainerPort, EnvSource, EnvVar, PodSpec, Probe, VolumeMount},
    status::{ContainerStatus, PodStatus, Terminated},
};
use crate::{
    health::Tone,
    meta::StringMap,
    summary::{
        Fact, SummaryBuilder,
        text::{FieldText, format_if_set, join_lines, join_non_empty, join_with_commas},
    },
};

pub fn add_containers(summary: &mut SummaryBuilder<'_>, spec: &PodSpec, pod_status: &PodStatus) {
    let status_of = |container: &Container| {
        let mut statuses = pod_status.init_and_regular_containers().chain(&pod_status.ephemeral_container_statuses);
        statuses.find(|status| status.name == container.name)
    };
    for container in &spec.init_containers {
        let status = status_of(container);
        let has_succeeded =
            |status: &ContainerStatus| status.state.terminated.as_ref().is_some_and(Terminated::has_succeeded);
        summary.start_card(&format!("Init container {}", container.name)).is_folded = status.is_none_or(has_succeeded);
        let is_sidecar = container.restart_policy == "Always";
        add_container(summary, container, status, is_sidecar);
    }
    for container in &spec.containers {
        summary.start_card(&format!("Container {}", container.name));
        add_container(summary, container, status_of(container), true);
    }
    for container in &spec.ephemeral_containers {
        summary.start_card(&format!("Ephemeral container {}", container.name));
        add_container(summary, container, status_of(container), false);
    }
}

/// `has_readiness` is false for a container that is never ready while it runs.
fn add_container(
    summary: &mut SummaryBuilder<'_>,
    container: &Container,
    status: Option<&ContainerStatus>,
    has_readiness: bool,
) {
    if let Some(status) = status {
        summary.add_fact(state_fact(container, status, has_readiness));
        add_restarts(summary, container, status);
    }
    summary.add_text("Image", &container.image);
    summary.add_text("Command", &command_line(&container.command));
    summary.add_text("Args", &command_line(&container.args));
    summary.add_text("Ports", &join_with_commas(container.ports.iter().map(describe_port)));
    summary.add_text("Requests", &describe_amounts(&container.resources.requests));
    summary.add_text("Limits", &describe_amounts(&container.resources.limits));
    summary.add_text("Restart policy", &container.restart_policy);
    summary.add_text("Startup", &container.startup_probe.as_ref().map(describe_probe));
    summary.add_text("Readiness", &container.readiness_probe.as_ref().map(describe_probe));
    summary.add_text("Liveness", &container.liveness_probe.as_ref().map(describe_probe));
    summary.add_text("Environment from", &join_lines(container.env_from.iter().map(describe_env_source)));
    summary.add_text("Environment", &join_lines(container.env.iter().map(describe_env_variable)));
    summary.add_text("Mounts", &join_lines(container.volume_mounts.iter().map(describe_mount)));
    if let Some(status) = status {
        summary.add_text("Image ID", &status.image_id);
        summary.add_text("Container ID", &status.container_id);
    }
}

fn add_restarts(summary: &mut SummaryBuilder<'_>, container: &Container, status: &ContainerStatus) {
    if let Some(exit) = &status.last_state.terminated {
        let tone = if exit.has_succeeded() { Tone::Plain } else { Tone::Warning };
        summary.add_fact(exit_fact("Last state", container, exit).with_tone(tone));
    }
    summary.add_text("Restart count", &status.restart_count);
}

fn state_fact(container: &Container, status: &ContainerStatus, has_readiness: bool) -> Fact {
    let fact = |tone, state: &str| Fact::new("State", state).with_tone(tone);
    if let Some(exit) = &status.state.terminated {
        let tone = if exit.has_succeeded() { Tone::Done } else { Tone::Bad };
        return exit_fact("State", container, exit).with_tone(tone);
    }
    if let Some(running) = &status.state.running {
        let is_fine = status.ready || !has_readiness;
        let fact = if is_fine { fact(Tone::Good, "Running") } else { fact(Tone::Warning, "Running, not ready") };
        return fact.with_time(&running.started_at);
    }
    let waiting = &status.state.waiting;
    let is_starting = matches!(waiting.reason.as_str(), "" | "ContainerCreating" | "PodInitializing");
    let state = join_non_empty(&[&"Waiting", &waiting.reason], ": ");
    fact(if is_starting { Tone::Warning } else { Tone::Bad }, &join_non_empty(&[&state, &waiting.message], "\n"))
}

fn exit_fact(name: &str, container: &Container, exit: &Terminated) -> Fact {
    let limit = container.resources.limits.get("memory").filter(|_| exit.reason == "OOMKilled");
    let reason = exit.reason.clone() + &format_if_set(" (memory limit {})", &limit);
    let outcome = join_non_empty(&[&reason, &format_if_set("exit code {}", &exit.exit_code)], ", ");
    let state = join_non_empty(&[&"Terminated", &outcome], ": ");
    Fact::new(name, join_non_empty(&[&state, &exit.message], "\n")).with_time(&exit.finished_at)
}

fn command_line(words: &[String]) -> String {
    shlex::try_join(words.iter().map(String::as_str)).unwrap_or_default()
}

pub fn describe_amounts(amounts: &StringMap) -> String {
    join_with_commas(amounts.iter().map(|(resource, quantity)| format!("{resource} {quantity}")))
}

fn describe_port(port: &ContainerPort) -> String {
    let number_and_protocol = format!("{}{}", port.container_port, format_if_set("/{}", &port.protocol));
    let host_port = format_if_set("host port {}", &port.host_port);
    join_non_empty(&[&number_and_protocol, &format_if_set("({})", &port.name), &host_port], " ")
}

fn describe_mount(mount: &VolumeMount) -> String {
    let access = if mount.read_only { "ro" } else { "rw" };
    format!("{} from {} ({access}{})", mount.mount_path, mount.name, format_if_set(", subPath {}", &mount.sub_path))
}

fn describe_probe(probe: &Probe) -> String {
    let http = &probe.http_get;
    let http_origin = format!("{}{}", format_if_set("{}://", &http.scheme.to_lowercase()), http.host);
    // A probe has only one handler, so the others are empty.
    let parts = [
        format_if_set(&format!("http-get {http_origin}:{{}}"), &http.port) + &http.path,
        format_if_set("tcp-socket :{}", &probe.tcp_socket.port),
        format_if_set("grpc :{}", &probe.grpc.port),
        format_if_set("exec {}", &command_line(&probe.exec.command)),
    ];
    let delay = format_if_set("delay={}s", &probe.initial_delay_seconds);
    let timeout = format_if_set("timeout={}s", &probe.timeout_seconds);
    let period = format_if_set("period={}s", &probe.period_seconds);
    let success = format_if_set("#success={}", &probe.success_threshold);
    let failure = format_if_set("#failure={}", &probe.failure_threshold);
    join_non_empty(&[&parts.concat(), &join_non_empty(&[&delay, &timeout, &period, &success, &failure], " ")], "\n")
}

fn describe_env_variable(variable: &EnvVar) -> String {
    match &variable.value_from {
        Some(source) => format!("{} from {}", variable.name, describe_env_source(source)),
        None => format!("{}={}", variable.name, variable.value),
    }
}

fn describe_env_source(source: &EnvSource) -> String {
    let (kind, data) = match (source.config_map(), source.secret()) {
        (Some(config_map), _) => ("ConfigMap", config_map),
        (_, Some(secret)) => ("Secret", secret),
        _ => return format!("{}{}", source.field_ref.field_path, source.resource_field_ref.resource),
    };
    let key = format_if_set(", key {}", &data.key);
    format!("{kind} {}{key}{}", data.name.to_text(), format_if_set(", prefix {}", &source.prefix))
}
