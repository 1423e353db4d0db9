//! Changes to a real API server, whose audit says what reached it.

mod applying;
mod cuts;
mod edits;
mod effects;
mod exact;
mod faults;
mod gitops;
mod guards;
mod journal;
mod keys;
mod leaks;
mod like_kubectl;
mod neighbours;
mod outcomes;
mod promotions;
mod rule_actions;
mod undoing;
mod warnings;

use std::{io::Write, process::Stdio};

use kubetend_core::*;
use kubetend_testkit::{workloads::*, *};

use crate::app::*;

const WEB: &str = "/apis/apps/v1/namespaces/shop/deployments/web";
const SETTINGS: &str = "/api/v1/namespaces/shop/configmaps/settings";

/// The context `lab`, whose user is not the one that sets things up, with `web` and `settings` in `shop`.
struct Setup {
    app: App,
    home: Home,
    cluster: Cluster,
}

impl Setup {
    fn new() -> Self {
        let cluster = Cluster::audited();
        cluster.api.create(deployment("shop", "web", 2));
        cluster.api.create(config_map("shop", "settings", json!({ "a": "1", "b": "1" })));
        let (home, app) = App::on(&[("lab", cluster.entry(), token(SECOND_TOKEN))]);
        Self { app, home, cluster }
    }

    /// Rewrites the kubeconfig, and waits until the app has acted on it.
    fn configure(&self, contexts: &[(&str, Json, Json)]) {
        self.app.drain();
        self.home.write_config(contexts);
        self.app.next_change();
    }

    fn get(&self, path: &str) -> Json {
        self.cluster.api.get(path)
    }

    fn exists(&self, path: &str) -> bool {
        self.cluster.api.json("GET", path, None).is_ok()
    }

    fn preview(&self, change: Json) -> Result<Preview> {
        self.app.preview("lab", change)
    }

    #[track_caller]
    fn make(&self, change: Json) -> ChangeRecord {
        self.app.make("lab", change)
    }

    fn read(&self, resource: &str, name: &str, reveal: bool) -> String {
        self.app.run(self.app.read_object("lab", ObjectRef::new(resource, "shop", name), reveal)).unwrap().text
    }

    /// What the app has sent that could change something.
    fn sent(&self) -> Vec<String> {
        complete_audit(&self.cluster).writes.iter().filter(|it| it.user == "second").map(|it| it.uri.clone()).collect()
    }

    /// How many of those were meant to change an object's content.
    fn changes_sent(&self) -> usize {
        complete_audit(&self.cluster).writes.iter().filter(|it| it.user == "second" && it.is_change()).count()
    }

    /// Runs a line of the shell that begins with `kubectl`.
    #[track_caller]
    fn shell(&self, line: &str, input: &str) -> String {
        let mut command = std::process::Command::new("/bin/sh");
        command.env_clear().env("PATH", tool("")).env("HOME", self.home.path("")).env("KUBECONFIG", self.home.config());
        let mut child = command
            .args(["-c", line])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
        let output = child.wait_with_output().unwrap();
        assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }
}

/// A write of our own comes last, so that all before it are in the log.
fn complete_audit(cluster: &Cluster) -> parking_lot::MutexGuard<'_, Audit> {
    let mark = format!("mark{}", fastrand::u64(..));
    cluster.api.patch(&format!("/api/v1/namespaces/default?fieldManager={mark}"), json!({}));
    wait_until("the audit", || cluster.audit().writes.iter().any(|it| it.uri.ends_with(&mark)));
    cluster.audit()
}

fn outcomes(record: &ChangeRecord) -> Vec<Outcome> {
    record.objects.iter().map(|object| object.outcome).collect()
}

/// An object of `shop`, with more fields.
fn object_of(api_version: &str, kind: &str, name: &str, mut more: Json) -> Json {
    more["apiVersion"] = api_version.into();
    more["kind"] = kind.into();
    more["metadata"]["name"] = name.into();
    more["metadata"]["namespace"] = "shop".into();
    more
}

fn owner_reference(owner: &Json) -> Json {
    let metadata = &owner["metadata"];
    json!({ "apiVersion": owner["apiVersion"], "kind": owner["kind"], "name": metadata["name"], "uid": metadata["uid"] })
}

/// An action on an object of `shop`, with more fields.
fn on(action: &str, resource: &str, name: &str, mut more: Json) -> Json {
    (more["action"], more["resource"]) = (action.into(), resource.into());
    (more["namespace"], more["name"]) = ("shop".into(), name.into());
    more
}

fn scale(replicas: usize) -> Json {
    on("scale", "deploy", "web", json!({ "replicas": replicas }))
}

/// To `shop`.
fn apply(text: impl ToString) -> Json {
    json!({ "action": "apply", "text": text.to_string(), "namespace": "shop" })
}

/// To the namespaces that the text names.
fn apply_anywhere(text: impl ToString) -> Json {
    json!({ "action": "apply", "text": text.to_string() })
}

fn force(mut apply: Json) -> Json {
    apply["force"] = true.into();
    apply
}

fn documents(objects: impl IntoIterator<Item = Json>) -> String {
    objects.into_iter().map(|object| format!("{object}\n")).collect()
}

#[track_caller]
fn edit(resource: &str, name: &str, original: &str, replacements: &[(&str, &str)]) -> Json {
    let text = replacements.iter().fold(original.to_owned(), |text, (old, new)| {
        assert!(text.contains(old), "{old} is not in {text}");
        text.replacen(old, new, 1)
    });
    on("edit", resource, name, json!({ "original": original, "text": text }))
}

fn code<T>(outcome: Result<T>) -> Option<ErrorCode> {
    outcome.err().map(|error| error.code)
}

/// The lines of a preview's diffs that differ.
fn changed_lines(preview: &Preview) -> Vec<String> {
    let lines = preview.objects.iter().flat_map(|object| object.diff.lines());
    lines
        .filter(|line| line.starts_with(['+', '-']))
        .map(|line| format!("{}{}", &line[..1], line[1..].trim()))
        .collect()
}

/// The line of a text that each remark points at.
fn pointed_at<'a>(error: &Error, text: &'a str) -> Vec<&'a str> {
    error.remarks.iter().map(|remark| text.lines().nth(remark.line.unwrap() - 1).unwrap().trim()).collect()
}
