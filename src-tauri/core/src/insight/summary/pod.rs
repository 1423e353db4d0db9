//! Summarizes a pod, and the containers of a pod or of a pod template.

use kubetend_common::text::count;
use kubetend_connections::watch::Tone;
use kubetend_kinds::object::{containers, entries, list, number, plain, text};
use serde_json::Value as Json;

use super::{
    Fact,
    builder::{SummaryBuilder, object_row},
    format::{format_if_set, join_lines, join_non_empty, join_with_commas, key_value_lines},
    traffic_map,
};
use crate::insight::{
    health,
    references::is_token_volume,
    usage::{self, Thresholds},
};

pub fn summarize_pod(builder: &mut SummaryBuilder<'_>) {
    let pod = builder.object;
    builder.add_cluster_scoped_link("Node", "nodes", &pod["spec"]["nodeName"]);
    builder.add_fields(&[
        ("Phase", "/status/phase"),
        ("Address", "/status/podIP"),
        ("Quality of service", "/status/qosClass"),
    ]);
    set_pod_health(builder);
    builder.add_gauges(&Thresholds {
        requested: usage::pod_requests(pod),
        ceiling: usage::pod_limits(pod),
        ceiling_label: "limit",
    });
    add_pod_spec(builder, pod);
    traffic_map::add_selecting_services(builder);
}

fn set_pod_health(builder: &mut SummaryBuilder<'_>) {
    let pod = builder.object;
    let Fact { tone, value: state, .. } = object_row("", "pods", pod);
    if tone == Tone::Done {
        builder.set_health(tone, if state == "completed" { "It has completed" } else { "It is stopping" });
        return;
    }
    let restart_counts = list(&pod["status"]["containerStatuses"]).iter().map(|status| number(&status["restartCount"]));
    let restarts = restart_counts.fold(0, u64::saturating_add);
    let after_restarts =
        if restarts > 0 { format!(", after {}", count(restarts as usize, "restart")) } else { String::new() };
    // The tone is at most a warning, so that `finish` replaces the sentence of a bad pod with its issue in full.
    builder.set_health(tone.min(Tone::Warning), format!("It is {state}{after_restarts}"));
}

/// Adds the chapters on containers, references and scheduling. `pod` may be a template.
pub fn add_pod_spec(builder: &mut SummaryBuilder<'_>, pod: &Json) {
    let spec = &pod["spec"];
    for container in containers(pod).chain(list(&spec["ephemeralContainers"])) {
        let status = container_status(pod, container);
        let is_init = list(&spec["initContainers"]).contains(container);
        let role = if is_init { "Init container" } else { "Container" };
        let has_succeeded = status["state"]["terminated"]["exitCode"] == 0;
        let chapter = builder.start_chapter(&format!("{role} {}", text(&container["name"])));
        chapter.is_folded = is_init && (status.is_null() || has_succeeded);
        add_container_status(builder, container, status);
        add_container_spec(builder, container);
    }
    builder.add_references();
    if let Some(account) = spec["serviceAccountName"].as_str() {
        let target = builder.target.sibling("serviceaccounts", account);
        builder.add_fact(Fact::new("ServiceAccount", account).with_link(target));
    }
    add_scheduling(builder, spec);
}

/// Returns null if the container has no status, as in a template.
fn container_status<'a>(pod: &'a Json, container: &Json) -> &'a Json {
    ["initContainerStatuses", "containerStatuses", "ephemeralContainerStatuses"]
        .into_iter()
        .flat_map(|field| list(&pod["status"][field]))
        .find(|status| status["name"] == container["name"])
        .unwrap_or(&Json::Null)
}

fn add_scheduling(builder: &mut SummaryBuilder<'_>, spec: &Json) {
    builder.start_chapter("Scheduling").is_folded = true;
    builder.add_text("Node selector", key_value_lines(&spec["nodeSelector"]));
    let affinity_types: Vec<_> = entries(&spec["affinity"]).map(|(key, _)| key).collect();
    builder.add_text("Affinity", affinity_types.join(", "));
    let topology_keys = list(&spec["topologySpreadConstraints"]).iter().map(|it| plain(&it["topologyKey"]));
    builder.add_text("Spread over", join_lines(topology_keys));
    builder.add_text("Priority", plain(&spec["priorityClassName"]));
    builder.add_text("Tolerates", join_lines(list(&spec["tolerations"]).iter().map(describe_toleration)));
}

fn describe_toleration(toleration: &Json) -> String {
    let taint = describe_taint(toleration);
    if taint.is_empty() { "every taint".into() } else { taint }
}

/// Writes a taint or a toleration as `key=value:effect`.
pub fn describe_taint(taint: &Json) -> String {
    [
        plain(&taint["key"]),
        format_if_set("={}", &taint["value"]),
        format_if_set(":{}", &taint["effect"]),
        format_if_set(" for {} s", &taint["tolerationSeconds"]),
    ]
    .concat()
}

fn add_container_status(builder: &mut SummaryBuilder<'_>, container: &Json, status: &Json) {
    builder.add_fact(container_state_fact(container, status));
    let last_terminated = &status["lastState"]["terminated"];
    if last_terminated.is_object() {
        let exit = health::describe_exit(container, last_terminated);
        let restarts = count(number(&status["restartCount"]) as usize, "restart");
        let value = join_non_empty([format!("{exit}; {restarts}"), plain(&last_terminated["message"])], "\n");
        let fact = Fact::new("Last run", value).with_tone(Tone::Warning);
        builder.add_fact(fact.with_time(&last_terminated["finishedAt"]));
    }
}

fn container_state_fact(container: &Json, status: &Json) -> Fact {
    let running = &status["state"]["running"];
    let waiting = &status["state"]["waiting"];
    let terminated = &status["state"]["terminated"];
    let fact = |tone, state: &str| Fact::new("State", state).with_tone(tone);
    if terminated.is_object() {
        let tone = if terminated["exitCode"] == 0 { Tone::Done } else { Tone::Bad };
        return fact(tone, &health::describe_exit(container, terminated)).with_time(&terminated["finishedAt"]);
    }
    match text(&waiting["reason"]) {
        "" if status["ready"] == true => fact(Tone::Good, "running").with_time(&running["startedAt"]),
        "" if running.is_object() => fact(Tone::Warning, "running, not ready").with_time(&running["startedAt"]),
        "" => fact(Tone::Warning, ""),
        "ContainerCreating" | "PodInitializing" => fact(Tone::Warning, "starting"),
        reason => fact(Tone::Bad, &join_non_empty([reason.into(), plain(&waiting["message"])], "\n")),
    }
}

fn add_container_spec(builder: &mut SummaryBuilder<'_>, container: &Json) {
    builder.add_text("Image", plain(&container["image"]));
    let command_line = ["command", "args"].into_iter().flat_map(|field| list(&container[field])).map(text);
    builder.add_text("Command", shlex::try_join(command_line).unwrap_or_default());
    builder.add_text("Ports", join_with_commas(list(&container["ports"]).iter().map(describe_container_port)));
    for (name, field) in [("Requests", "requests"), ("Limits", "limits")] {
        builder.add_text(name, key_value_lines(&container["resources"][field]).replace('=', " ").replace('\n', ", "));
    }
    for (name, field) in [("Startup", "startupProbe"), ("Readiness", "readinessProbe"), ("Liveness", "livenessProbe")] {
        builder.add_text(name, describe_probe(&container[field]));
    }
    let env_from = list(&container["envFrom"]).iter().map(|source| format!("all of {}", describe_env_source(source)));
    let variables = list(&container["env"]).iter().map(describe_env_variable);
    builder.add_text("Environment", join_lines(env_from.chain(variables)));
    let mounts = list(&container["volumeMounts"]).iter().filter(|mount| !is_token_volume(mount));
    builder.add_text("Mounts", join_lines(mounts.map(describe_mount)));
}

fn describe_container_port(port: &Json) -> String {
    let number_and_protocol = plain(&port["containerPort"]) + &format_if_set("/{}", &port["protocol"]);
    join_non_empty([number_and_protocol, format_if_set("({})", &port["name"])], " ")
}

fn describe_mount(mount: &Json) -> String {
    let read_only = if mount["readOnly"] == true { ", read-only" } else { "" };
    format!("{} from {}{read_only}", text(&mount["mountPath"]), text(&mount["name"]))
}

fn describe_probe(probe: &Json) -> String {
    let command: Vec<_> = list(&probe["exec"]["command"]).iter().map(plain).collect();
    // A probe has only one handler, so the other parts are empty.
    let handler = [
        format_if_set("GET :{}", &probe["httpGet"]["port"]) + text(&probe["httpGet"]["path"]),
        format_if_set("TCP :{}", &probe["tcpSocket"]["port"]),
        format_if_set("gRPC :{}", &probe["grpc"]["port"]),
        command.join(" "),
    ];
    let timing = [
        format_if_set("after {} s", &probe["initialDelaySeconds"]),
        format_if_set("every {} s", &probe["periodSeconds"]),
        format_if_set("timeout {} s", &probe["timeoutSeconds"]),
        format_if_set("{} tries", &probe["failureThreshold"]),
    ];
    join_non_empty([handler.concat(), join_non_empty(timing, ", ")], "; ")
}

fn describe_env_variable(variable: &Json) -> String {
    let name = text(&variable["name"]);
    match &variable["valueFrom"] {
        Json::Null => format!("{name}={}", text(&variable["value"])),
        source => format!("{name} from {}", describe_env_source(source)),
    }
}

/// Describes a variable's `valueFrom`, or an item of `envFrom`.
fn describe_env_source(source: &Json) -> String {
    let parts = entries(source).map(|(field, reference)| {
        let name = text(&reference["name"]);
        let key = format_if_set(", key {}", &reference["key"]);
        if field.starts_with("configMap") {
            format!("ConfigMap {name}{key}")
        } else if field.starts_with("secret") {
            format!("Secret {name}{key}")
        } else {
            plain(&reference["fieldPath"]) + text(&reference["resource"])
        }
    });
    parts.collect()
}
