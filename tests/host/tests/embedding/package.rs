//! The JS package's functions, events and types, and how a host sets the plugin up.

use std::{fs, process::Command, time::Instant};

use kubetend_testkit::*;

use crate::open_with_sets;

const NAMESPACE: &str = "shop";
const OPT_IN_SETS: &[&str] =
    &["main=kubetend:marks", "main=kubetend:edit", "main=kubetend:sources", "main=kubetend:reveal-secrets"];

/// A cluster with a failed pod `db`, a running pod `web` and a Secret `key`.
fn filled_cluster() -> Cluster {
    let cluster = Cluster::start();
    let running =
        json!({ "name": "app", "image": "app", "ready": true, "restartCount": 0, "state": { "running": {} } });
    let statuses =
        [("db", json!({ "phase": "Failed" })), ("web", json!({ "phase": "Running", "containerStatuses": [running] }))];
    for (name, status) in statuses {
        cluster.api.create(json!({
            "apiVersion": "v1", "kind": "Pod",
            "metadata": { "name": name, "namespace": NAMESPACE, "labels": { "app": name } },
            "spec": { "nodeName": "node", "containers": [{ "name": "app", "image": "app" }] },
            "status": status,
        }));
    }
    let data = json!({ "password": "b3Blbi1zZXNhbWU=", "binary": "/w==" });
    let applied = json!({ "kind": "Secret", "data": data }).to_string();
    let annotations = json!({ "kubectl.kubernetes.io/last-applied-configuration": applied });
    let metadata = json!({ "name": "key", "namespace": NAMESPACE, "annotations": annotations });
    cluster.api.create(json!({ "apiVersion": "v1", "kind": "Secret", "metadata": metadata, "data": data }));
    cluster
}

/// A user whose login plugin asks for a code, and never ends.
fn slow_user(home: &Home) -> Json {
    let command = home.write_script("ask", "echo 'enter ABCD' >&2; exec tail -f /dev/null");
    json!({ "exec": { "apiVersion": "client.authentication.k8s.io/v1beta1", "command": command } })
}

fn offline(name: &str) -> (&str, Json, Json) {
    (name, json!({ "server": format!("https://{name}.invalid") }), json!({ "token": "unused" }))
}

/// Runs a function of `ui/checks/<module>.js` in a new window.
fn run_check(cluster: &Cluster, home: &Home, grants: &[&str], module: &str, name: &str) {
    let window = open_with_sets(home, grants);
    let given = json!({ "home": home.path(""), "namespace": NAMESPACE, "server": cluster.api.url });
    window.run(&format!("window.begin('{module}', '{name}', {given})"));
    loop {
        let step = window.run("return window.proceed()");
        if let Some(failure) = step["failed"].as_str() {
            panic!("{name} in {module}.js: {failure}");
        }
        let Some(line) = step["kubectl"].as_str() else { return };
        home.kubectl(line);
    }
}

/// Runs each check on a new home folder, with the contexts `a` and `b`.
fn run_checks(cluster: &Cluster, grants: &[&str], module: &str, names: &[&str]) {
    for name in names {
        let home = Home::default();
        home.write_config(&[cluster.context("a"), cluster.context("b")]);
        run_check(cluster, &home, grants, module, name);
    }
}

#[test]
fn the_functions_events_and_panel_do_what_is_documented() {
    let cluster = filled_cluster();
    run_checks(&cluster, &[], "commands", &["contexts", "watchers", "stops", "secrets"]);
    run_checks(&cluster, OPT_IN_SETS, "commands", &["reads", "errors", "marks", "edits", "imports", "sources"]);
    run_checks(&cluster, &[], "events", &["events"]);
    run_checks(&cluster, OPT_IN_SETS, "events", &["unlisten"]);
    run_checks(&cluster, &[], "panel", &["section", "style"]);
    run_checks(&cluster, OPT_IN_SETS, "panel", &["pickPath"]);
}

#[test]
fn streams_work_with_the_package_and_without_it() {
    let cluster = filled_cluster();
    run_checks(&cluster, &[], "streams", &["subscription", "view", "handlerError", "errorClass"]);
    run_checks(&cluster, &[], "protocol", &["subscription", "view", "defaultName"]);

    let home = Home::default();
    home.write_config(&[("slow", cluster.entry(), slow_user(&home))]);
    run_check(&cluster, &home, &[], "protocol", "login");
}

#[test]
fn init_keeps_its_state_in_the_hosts_config_folder() {
    let home = Home::default();
    home.write_config(&[offline("a")]);
    let settings = json!({ "version": 1, "marks": { "a": { "favourite": true } } });
    home.write(".config/app.kubetend.host/kubetend/settings.json", settings.to_string());
    let list = open_with_sets(&home, &[]).invoke("list_contexts", json!({})).unwrap();
    assert_eq!(list["contexts"][0]["mark"]["favourite"], true);
}

#[test]
fn the_builder_sets_the_plugin_up() {
    let cluster = Cluster::start();
    let home = Home::default();
    home.write_config(&[cluster.context("a"), ("slow", cluster.entry(), slow_user(&home))]);
    fs::rename(home.config(), home.path("first")).unwrap();
    for name in ["second", "source"] {
        home.write(name, Home::config_text(&[offline(name)]));
    }
    let folder = format!("--folder={}", home.path("").display());
    let window = open_with_sets(&home, &[&folder, "main=kubetend:marks"]);
    let call = |command: &str, args| window.invoke(command, args).unwrap();

    let list = call("list_contexts", json!({}));
    let names: Vec<_> = list["contexts"].as_array().unwrap().iter().map(|context| &context["name"]).collect();
    assert_eq!(names, ["a", "second", "slow", "source"]);
    call("set_mark", json!({ "context": "a", "mark": { "favourite": true } }));
    assert!(home.path("state/settings.json").exists());

    let started = Instant::now();
    assert_eq!(window.invoke("list_namespaces", json!({ "context": "slow" })).unwrap_err()["code"], "loginFailed");
    call("subscribe", json!({ "id": "brief", "request": { "context": "a", "resource": "pods" } }));
    call("unsubscribe", json!({ "id": "brief" }));
    wait_until("the idle stop", || window.watchers().is_empty());
    assert!(started.elapsed().as_secs() < 50, "a default period was used");
}

#[test]
fn a_typed_program_compiles_against_the_built_package() {
    let root = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");
    let tsc = "exec --no -- tsc --strict --noEmit --module nodenext --target es2022 tests/host/typed.mts";
    for line in ["run build --workspace ui/plugin", tsc] {
        let output = Command::new("npm").args(line.split(' ')).current_dir(root).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&[output.stdout, output.stderr].concat()));
    }
}
