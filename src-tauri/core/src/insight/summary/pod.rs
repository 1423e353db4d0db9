//! A pod, and the containers of a pod or of a template.

use serde_json::Value as Json;

use super::{
    Fact, map,
    page::{Page, joined, lines, pairs, row, with},
};
use crate::{
    insight::{health, usage},
    object::{containers, entries, list, number, plain, text, time},
    util::count,
    watch::Tone,
};

pub fn write(page: &mut Page<'_>) {
    let pod = page.object;
    page.global("Node", "nodes", &pod["spec"]["nodeName"]);
    page.fields(&[
        ("Phase", "/status/phase"),
        ("Address", "/status/podIP"),
        ("Quality of service", "/status/qosClass"),
    ]);
    let Fact { tone, value, .. } = row("", "pods", pod);
    let restarts = list(&pod["status"]["containerStatuses"])
        .iter()
        .fold(0, |sum: u64, it| sum.saturating_add(number(&it["restartCount"])));
    let restarts =
        if restarts > 0 { format!(", after {}", count(restarts as usize, "restart")) } else { String::new() };
    // A bad one is told in full when the page is finished.
    page.health(tone.min(Tone::Warning), format!("It is {value}{restarts}"));
    if tone == Tone::Done {
        page.health(tone, if value == "completed" { "It has completed" } else { "It is stopping" });
    }
    page.usage([("requested", usage::of_pod(pod, "requests")), ("limit", usage::of_pod(pod, "limits"))]);
    spec(page, pod);
    map::around_pods(page);
}

/// `pod` may be a template.
pub fn spec(page: &mut Page<'_>, pod: &Json) {
    let (spec, status) = (&pod["spec"], &pod["status"]);
    for container in containers(pod).chain(list(&spec["ephemeralContainers"])) {
        let mut states = ["initContainerStatuses", "containerStatuses", "ephemeralContainerStatuses"]
            .into_iter()
            .flat_map(|it| list(&status[it]));
        let state = states.find(|it| it["name"] == container["name"]).unwrap_or(&Json::Null);
        let is_init = list(&spec["initContainers"]).contains(container);
        let chapter = page.chapter(&format!(
            "{} {}",
            if is_init { "Init container" } else { "Container" },
            text(&container["name"])
        ));
        chapter.is_folded = is_init && (state.is_null() || state["state"]["terminated"]["exitCode"] == 0);
        write_container(page, container, state);
    }
    page.needs();
    if let Some(account) = spec["serviceAccountName"].as_str() {
        page.add(Fact::new("ServiceAccount", account).to(page.target.beside("serviceaccounts", account)));
    }
    page.chapter("Scheduling").is_folded = true;
    page.fact("Node selector", pairs(&spec["nodeSelector"]));
    page.fact("Affinity", entries(&spec["affinity"]).map(|(key, _)| key).collect::<Vec<_>>().join(", "));
    page.fact(
        "Spread over",
        lines(list(&spec["topologySpreadConstraints"]).iter().map(|it| plain(&it["topologyKey"]))),
    );
    page.fact("Priority", plain(&spec["priorityClassName"]));
    page.fact(
        "Tolerates",
        lines(
            list(&spec["tolerations"])
                .iter()
                .map(|it| Some(taint(it)).filter(|it| !it.is_empty()).unwrap_or("every taint".into())),
        ),
    );
}

pub fn taint(taint: &Json) -> String {
    [
        plain(&taint["key"]),
        with("={}", &taint["value"]),
        with(":{}", &taint["effect"]),
        with(" for {} s", &taint["tolerationSeconds"]),
    ]
    .concat()
}

fn write_container(page: &mut Page<'_>, container: &Json, status: &Json) {
    let (state, last) = (&status["state"], &status["lastState"]["terminated"]);
    let (waiting, ended) = (&state["waiting"], &state["terminated"]);
    let (tone, words, at) = match text(&waiting["reason"]) {
        _ if ended.is_object() => (
            if ended["exitCode"] == 0 { Tone::Done } else { Tone::Bad },
            health::exit(container, ended),
            &ended["finishedAt"],
        ),
        "" if status["ready"] == true => (Tone::Good, "running".into(), &state["running"]["startedAt"]),
        "" => (
            Tone::Warning,
            if state["running"].is_object() { "running, not ready" } else { "" }.into(),
            &state["running"]["startedAt"],
        ),
        "ContainerCreating" | "PodInitializing" => (Tone::Warning, "starting".into(), &Json::Null),
        reason => (Tone::Bad, joined([reason.into(), plain(&waiting["message"])], "\n"), &Json::Null),
    };
    page.add(Fact { at: time(at), ..Fact::new("State", words).toned(tone) });
    if last.is_object() {
        let words = format!(
            "{}; {}",
            health::exit(container, last),
            count(number(&status["restartCount"]) as usize, "restart")
        );
        page.add(Fact {
            at: time(&last["finishedAt"]),
            ..Fact::new("Last run", joined([words, plain(&last["message"])], "\n")).toned(Tone::Warning)
        });
    }
    page.fact("Image", plain(&container["image"]));
    let words = ["command", "args"].into_iter().flat_map(|field| list(&container[field])).map(text);
    page.fact("Command", shlex::try_join(words).unwrap_or_default());
    let port = |it: &Json| {
        joined(
            [format!("{}{}", plain(&it["containerPort"]), with("/{}", &it["protocol"])), with("({})", &it["name"])],
            " ",
        )
    };
    page.fact("Ports", list(&container["ports"]).iter().map(port).collect::<Vec<_>>().join(", "));
    for (name, field) in [("Requests", "requests"), ("Limits", "limits")] {
        page.fact(name, pairs(&container["resources"][field]).replace('=', " ").replace('\n', ", "));
    }
    for (name, field) in [("Startup", "startupProbe"), ("Readiness", "readinessProbe"), ("Liveness", "livenessProbe")] {
        page.fact(name, probe(&container[field]));
    }
    page.fact(
        "Environment",
        lines(
            list(&container["envFrom"])
                .iter()
                .map(|it| format!("all of {}", origin(it)))
                .chain(list(&container["env"]).iter().map(variable)),
        ),
    );
    let mounts =
        list(&container["volumeMounts"]).iter().filter(|it| !text(&it["name"]).starts_with("kube-api-access-"));
    let mount = |it: &Json| {
        format!(
            "{} from {}{}",
            text(&it["mountPath"]),
            text(&it["name"]),
            if it["readOnly"] == true { ", read-only" } else { "" }
        )
    };
    page.fact("Mounts", lines(mounts.map(mount)));
}

fn probe(probe: &Json) -> String {
    let get = &probe["httpGet"];
    let how = [
        with("GET :{}", &get["port"]) + text(&get["path"]),
        with("TCP :{}", &probe["tcpSocket"]["port"]),
        with("gRPC :{}", &probe["grpc"]["port"]),
    ];
    let command: Vec<_> = list(&probe["exec"]["command"]).iter().map(plain).collect();
    let how = how.concat() + &command.join(" ");
    let timing = [
        ("after {} s", "initialDelaySeconds"),
        ("every {} s", "periodSeconds"),
        ("timeout {} s", "timeoutSeconds"),
        ("{} tries", "failureThreshold"),
    ];
    joined([how, joined(timing.map(|(form, field)| with(form, &probe[field])), ", ")], "; ")
}

fn variable(variable: &Json) -> String {
    match &variable["valueFrom"] {
        Json::Null => format!("{}={}", text(&variable["name"]), text(&variable["value"])),
        source => format!("{} from {}", text(&variable["name"]), origin(source)),
    }
}

fn origin(source: &Json) -> String {
    let each = entries(source).map(|(field, it)| match field {
        _ if field.starts_with("configMap") => {
            format!("ConfigMap {}{}", text(&it["name"]), with(", key {}", &it["key"]))
        }
        _ if field.starts_with("secret") => format!("Secret {}{}", text(&it["name"]), with(", key {}", &it["key"])),
        _ => plain(&it["fieldPath"]) + text(&it["resource"]),
    });
    each.collect()
}
