//! Summarizes a pod, and the containers of a pod or of a pod template.

use kubetend_common::text::count;

use super::{
    Pod,
    spec::{Container, ContainerPort, EnvSource, EnvVar, PodSpec, PodTemplate, Probe, VolumeMount, is_token_volume},
    status::{ContainerStatus, PodStatus, Terminated},
};
use crate::{
    health::{HealthStatus, Tone, Verdict},
    meta::StringMap,
    resources::{NODES, SERVICE_ACCOUNTS},
    summary::{
        Fact, SummaryBuilder, Thresholds,
        text::{FieldText, format_if_set, join_lines, join_non_empty, join_with_commas},
    },
};

pub fn summarize(pod: &Pod, summary: &mut SummaryBuilder<'_>) {
    summary.add_cluster_scoped_link("Node", NODES, &pod.spec.node_name);
    summary.add_text("Phase", &pod.status.phase);
    summary.add_text("Address", &pod.status.pod_ip);
    summary.add_text("Quality of service", &pod.status.qos_class);
    set_health(pod, summary);
    summary.add_gauges(&Thresholds {
        requested: pod.spec.requests(),
        ceiling: pod.spec.limits(),
        ceiling_label: "limit",
    });
    add_spec(summary, &pod.spec, &pod.status);
    summary.add_selecting_services();
}

impl PodTemplate {
    /// Adds the chapters on containers, references and scheduling.
    pub(crate) fn summarize(&self, summary: &mut SummaryBuilder<'_>) {
        add_spec(summary, &self.spec, &PodStatus::default());
    }
}

fn set_health(pod: &Pod, summary: &mut SummaryBuilder<'_>) {
    let Fact { tone, value: state, .. } = summary.row(summary.object);
    if pod.metadata.is_being_deleted() {
        return summary.set_health(Verdict::Progressing, "It is stopping");
    }
    if tone == Tone::Done {
        return summary.set_health(HealthStatus::COMPLETED, "It has completed");
    }
    let restarts = pod.status.container_statuses.iter().map(|status| status.restart_count).fold(0, u64::saturating_add);
    let after_restarts =
        if restarts > 0 { format!(", after {}", count(restarts as usize, "restart")) } else { String::new() };
    // If the pod has an issue, that replaces this.
    let verdict = if tone == Tone::Good { Verdict::Healthy } else { Verdict::Progressing };
    summary.set_health(verdict, format!("It is {state}{after_restarts}"));
}

fn add_spec(summary: &mut SummaryBuilder<'_>, spec: &PodSpec, pod_status: &PodStatus) {
    let status_of = |container: &Container| {
        let mut statuses = pod_status.init_and_regular_containers().chain(&pod_status.ephemeral_container_statuses);
        statuses.find(|status| status.name == container.name)
    };
    for container in &spec.init_containers {
        let status = status_of(container);
        let has_succeeded =
            |status: &ContainerStatus| status.state.terminated.as_ref().is_some_and(Terminated::has_succeeded);
        summary.start_chapter(&format!("Init container {}", container.name)).is_folded =
            status.is_none_or(has_succeeded);
        add_container(summary, container, status);
    }
    for container in spec.containers.iter().chain(&spec.ephemeral_containers) {
        summary.start_chapter(&format!("Container {}", container.name));
        add_container(summary, container, status_of(container));
    }
    summary.add_references();
    if let Some(account) = &spec.service_account_name {
        let target = summary.target.sibling(SERVICE_ACCOUNTS, account);
        summary.add_fact(Fact::new("ServiceAccount", account).with_link(target));
    }
    add_scheduling(summary, spec);
}

fn add_scheduling(summary: &mut SummaryBuilder<'_>, spec: &PodSpec) {
    summary.start_chapter("Scheduling").is_folded = true;
    summary.add_text("Node selector", &spec.node_selector);
    summary.add_text("Affinity", &spec.affinity.field_names());
    let topology_keys = spec.topology_spread_constraints.iter().map(|constraint| constraint.topology_key.clone());
    summary.add_text("Spread over", &join_lines(topology_keys));
    summary.add_text("Priority", &spec.priority_class_name);
    let tolerations = spec.tolerations.iter().map(|toleration| match toleration.to_string() {
        taint if taint.is_empty() => "every taint".into(),
        taint => taint,
    });
    summary.add_text("Tolerates", &join_lines(tolerations));
}

fn add_container(summary: &mut SummaryBuilder<'_>, container: &Container, status: Option<&ContainerStatus>) {
    if let Some(status) = status {
        add_container_status(summary, container, status);
    }
    summary.add_text("Image", &container.image);
    let command_line = container.command.iter().chain(&container.args).map(String::as_str);
    summary.add_text("Command", &shlex::try_join(command_line).unwrap_or_default());
    summary.add_text("Ports", &join_with_commas(container.ports.iter().map(describe_port)));
    summary.add_text("Requests", &describe_amounts(&container.resources.requests));
    summary.add_text("Limits", &describe_amounts(&container.resources.limits));
    summary.add_text("Startup", &container.startup_probe.as_ref().map(describe_probe));
    summary.add_text("Readiness", &container.readiness_probe.as_ref().map(describe_probe));
    summary.add_text("Liveness", &container.liveness_probe.as_ref().map(describe_probe));
    let env_from = container.env_from.iter().map(|source| format!("all of {}", describe_env_source(source)));
    let variables = container.env.iter().map(describe_env_variable);
    summary.add_text("Environment", &join_lines(env_from.chain(variables)));
    let mounts = container.volume_mounts.iter().filter(|mount| !is_token_volume(&mount.name));
    summary.add_text("Mounts", &join_lines(mounts.map(describe_mount)));
}

fn add_container_status(summary: &mut SummaryBuilder<'_>, container: &Container, status: &ContainerStatus) {
    summary.add_fact(state_fact(container, status));
    if let Some(exit) = &status.last_state.terminated {
        let outcome = format!("{}; {}", exit.describe(container), count(status.restart_count as usize, "restart"));
        let fact = Fact::new("Last run", join_non_empty(&[&outcome, &exit.message], "\n"));
        summary.add_fact(fact.with_tone(Tone::Warning).with_time(&exit.finished_at));
    }
}

fn state_fact(container: &Container, status: &ContainerStatus) -> Fact {
    let fact = |tone, state: &str| Fact::new("State", state).with_tone(tone);
    if let Some(exit) = &status.state.terminated {
        let tone = if exit.has_succeeded() { Tone::Done } else { Tone::Bad };
        return fact(tone, &exit.describe(container)).with_time(&exit.finished_at);
    }
    if let Some(running) = &status.state.running {
        let fact = if status.ready { fact(Tone::Good, "running") } else { fact(Tone::Warning, "running, not ready") };
        return fact.with_time(&running.started_at);
    }
    let waiting = &status.state.waiting;
    match waiting.reason.as_str() {
        "" => fact(Tone::Warning, ""),
        "ContainerCreating" | "PodInitializing" => fact(Tone::Warning, "starting"),
        _ => fact(Tone::Bad, &join_non_empty(&[&waiting.reason, &waiting.message], "\n")),
    }
}

fn describe_amounts(amounts: &StringMap) -> String {
    join_with_commas(amounts.iter().map(|(resource, quantity)| format!("{resource} {quantity}")))
}

fn describe_port(port: &ContainerPort) -> String {
    let number_and_protocol = format!("{}{}", port.container_port, format_if_set("/{}", &port.protocol));
    join_non_empty(&[&number_and_protocol, &format_if_set("({})", &port.name)], " ")
}

fn describe_mount(mount: &VolumeMount) -> String {
    let read_only = if mount.read_only { ", read-only" } else { "" };
    format!("{} from {}{read_only}", mount.mount_path, mount.name)
}

fn describe_probe(probe: &Probe) -> String {
    // A probe has only one handler, so the other parts are empty.
    let handler = [
        format_if_set("GET :{}", &probe.http_get.port) + &probe.http_get.path,
        format_if_set("TCP :{}", &probe.tcp_socket.port),
        format_if_set("gRPC :{}", &probe.grpc.port),
        probe.exec.command.join(" "),
    ];
    let delay = format_if_set("after {} s", &probe.initial_delay_seconds);
    let period = format_if_set("every {} s", &probe.period_seconds);
    let timeout = format_if_set("timeout {} s", &probe.timeout_seconds);
    let tries = format_if_set("{} tries", &probe.failure_threshold);
    join_non_empty(&[&handler.concat(), &join_non_empty(&[&delay, &period, &timeout, &tries], ", ")], "; ")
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
    format!("{kind} {}{}", data.name.to_text(), format_if_set(", key {}", &data.key))
}
