//! The app and its flags, on the settings that earlier builds stored.

#[path = "../core/stored/files.rs"]
mod files;

use std::{collections::BTreeSet, process::Command, time::Instant};

use kubetend_testkit::*;

use self::files::SETTINGS_OF_D906CAF;
use crate::*;

fn stored_home() -> Home {
    files::copy_home(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/core/stored/home"))
}

/// Opens the stored home. A first kubeconfig points its cluster and its user at a real server.
fn open_stored(cluster: &Cluster, home: &Home, flags: &[&str]) -> Window {
    let (_, entry, user) = cluster.context("main");
    let live =
        json!({ "clusters": [{ "name": "main", "cluster": entry }], "users": [{ "name": "admin", "user": user }] });
    home.write("live", live.to_string());
    let [live, config, state] = ["live", "config", "state"].map(|name| home.path(name).to_str().unwrap().to_owned());
    open(home, &[&["--kubeconfig", &live, "--kubeconfig", &config, "--state-dir", &state], flags].concat())
}

/// The context and the namespace of each watcher of a resource.
fn watched(window: &Window, resource: &str) -> Vec<String> {
    let place = |watcher: &Json| ["context", "namespace"].map(|key| watcher[key].as_str().unwrap_or("*")).join("/");
    let places: BTreeSet<_> = window.watchers().iter().filter(|it| it["resource"] == resource).map(place).collect();
    places.into_iter().collect()
}

fn doctor(home: &Home, flags: &str) -> Json {
    let mut command = Command::new(program());
    command.env_clear().env("HOME", home.path("")).current_dir(home.path(""));
    let output = command.args(flags.split(' ')).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    serde_json::from_slice(&output.stdout).unwrap()
}

#[test]
fn the_first_releases_view_window_size_and_following_apply() {
    let cluster = Cluster::start();
    let home = stored_home();
    cluster.api.create(workloads::config_map("shop", "stored-view", json!({})));
    let window = open_stored(&cluster, &home, &[]);
    window.sees(ROWS, "stored-view");
    wait_equal(|| watched(&window, "configmaps"), ["prod/shop", "staging/shop"]);
    wait_equal(|| window.run("return [innerWidth, innerHeight]"), json!([1040, 680]));
    home.kubectl("config use-context dev");
    wait_until("the view to follow", || watched(&window, "configmaps").contains(&"dev/shop".into()));
}

#[test]
fn the_preferences_of_d906caf_apply() {
    let cluster = Cluster::start();
    let home = stored_home();
    for name in ["stored-a", "stored-b", "filtered-out"] {
        cluster.api.create(workloads::config_map("shop", name, json!({})));
    }
    home.write("state/settings.json", SETTINGS_OF_D906CAF);
    let window = open_stored(&cluster, &home, &[]);
    chips(&window, &["prod Live", "Rehearsal Live"]);
    wait_equal(|| column(&window, 2), ["stored-b", "stored-b", "stored-a", "stored-a"]);
    headings(&window, "Context Name Age tier");
    window.sees("[role=tab]", "Problems");
    window.sees("nav", "Shop databases");
    window.sees("nav", "Shop clusters");
    // A preference that no longer fits its format gives a notice.
    assert_eq!(window.texts(".notice"), [""; 0]);
    window.click("nav [role=option]", "dev");
    wait_equal(|| watched(&window, "configmaps").contains(&"dev/lab".into()), true);
}

#[test]
fn the_flags_choose_another_view_than_the_stored_one_and_how_long_it_lingers() {
    let cluster = Cluster::start();
    let home = stored_home();
    cluster.api.create(workloads::running_pod("shop", "chosen-pod"));
    let window = open_stored(&cluster, &home, &["--context", "dev", "--idle-period", "1"]);
    window.sees(ROWS, "chosen-pod");
    assert_eq!(watched(&window, "pods"), ["dev/shop"]);
    home.kubectl("config use-context staging");
    let left = Instant::now();
    wait_equal(|| watched(&window, "pods"), ["staging/*"]);
    assert!(left.elapsed().as_secs() < 50, "the default period was used");
}

#[test]
fn doctor_reads_the_state_folder_that_is_named_or_else_the_default_one() {
    let home = stored_home();
    for flags in [
        "doctor --json --kubeconfig made --kubeconfig config --state-dir state",
        "--kubeconfig=made --kubeconfig=config --state-dir=state doctor --json",
    ] {
        let list = doctor(&home, flags);
        let names: Vec<_> = list["contexts"].as_array().unwrap().iter().map(|context| &context["name"]).collect();
        assert_eq!(names, ["demo", "dev", "lab", "new", "prod", "solo", "staging"]);
        assert_eq!(list["currentContext"], "prod");
        assert_eq!(list["contexts"][6]["mark"]["colour"], "amber");
    }
    home.write(SETTINGS, home.read("state/settings.json"));
    assert_eq!(doctor(&home, "doctor --json --kubeconfig config")["contexts"][5]["mark"]["colour"], "amber");
}
