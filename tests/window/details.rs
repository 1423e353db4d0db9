use kubetend_testkit::{workloads::*, *};

use crate::*;

pub const MARKUP: &str = "<img src=x onerror=alert(1)><b>bold</b>";

#[track_caller]
pub fn assert_no_markup(window: &Window) {
    assert_eq!(window.run("return every('img, b').length"), 0);
}

#[test]
fn the_pane_is_live_and_links_to_owners_and_events() {
    let cluster = Cluster::start();
    let mut crashing = pod("shop", "checkout", 1, Health::Crashing);
    crashing["metadata"]["annotations"] = json!({ "note": MARKUP });
    let crashing = cluster.api.create(crashing);
    cluster.api.create(event(&crashing, "Warning", "BackOff", MARKUP));
    cluster.api.create(event(&cluster.api.create(pod("shop", "web", 2, Health::Running)), "Normal", "Unrelated", ""));
    let spec = json!({ "selector": { "matchLabels": { "app": "checkout" } }, "template": pod_template("checkout") });
    cluster.api.create(json!({ "apiVersion": "apps/v1", "kind": "ReplicaSet", "metadata": { "name": format!("checkout-{TEMPLATE_HASH}"), "namespace": "shop" }, "spec": spec }));
    let (_home, window) = on_cluster(&cluster, &[]);
    window.click(ROWS, "checkout");
    for text in [
        "CrashLoopBackOff",
        "Last state Terminated: OOMKilled, exit code 137",
        "Ready False ContainersNotReady",
        MARKUP,
    ] {
        window.sees("aside", text);
    }
    window.check_screen("summary");
    let path = format!("/api/v1/namespaces/shop/pods/{}", pod_name("checkout", 1));
    cluster.api.patch(&path, json!({ "metadata": { "labels": { "seen": "live" } } }));
    window.sees("aside .tag", "seen=live");
    assert_no_markup(&window);

    window.click("[role=tab]", "Events");
    window.sees("aside li", MARKUP);
    wait_equal(|| window.texts("aside li strong"), ["BackOff"]);
    window.check_screen("events");
    window.click("[role=tab]", "YAML");
    window.sees("aside .key", "apiVersion");
    window.fill("aside input", "oomkilled");
    window.sees("aside .current mark", "OOMKilled");
    window.check_screen("yaml");
    let yaml = window.copied_by("Copy");
    assert!(yaml.starts_with("apiVersion: v1\nkind: Pod\n") && !yaml.contains("managedFields"), "{yaml}");
    assert_no_markup(&window);

    window.click("[role=tab]", "Summary");
    window.click("aside button", "ReplicaSet checkout");
    window.sees("aside header", "shop / ReplicaSet");
    window.sees("[role=row][aria-selected=true]", "checkout");
    window.click("button", "Back");
    window.sees("aside header", "shop / Pod");
    cluster.api.delete(&path);
    window.sees("aside .banner", "This object was deleted");
    window.sees("aside", "images.invalid/checkout:1.42.0");
}

#[test]
fn a_static_pod_has_its_events_and_a_kind_that_cannot_be_judged_says_so() {
    let cluster = Cluster::start();
    let mut mirror = bare_pod("shop", "etcd");
    mirror["metadata"]["annotations"] = json!({ "kubernetes.io/config.mirror": "0123abcd" });
    let mut known_to_the_kubelet = cluster.api.create(mirror);
    known_to_the_kubelet["metadata"]["uid"] = "0123abcd".into();
    cluster.api.create(event(&known_to_the_kubelet, "Warning", "Unhealthy", "its probe fails"));
    let (_home, window) = on_cluster(&cluster, &[]);
    window.click(ROWS, "etcd");
    window.click("[role=tab]", "Events");
    window.sees("aside li", "its probe fails");
    command(&window, "configmaps", "ConfigMaps");
    window.press(&["p"]);
    window.sees(".empty", "This table cannot show the health of ConfigMaps");
    window.click("button", "Open Problems");
    window.sees(".empty", "No problems");
    window.click("footer button", "open connection");
    window.click("button", "Stop all");
    window.sees(".banner", "You stopped this view of prod");
    window.sees(".empty", "Nothing could be read");
    window.click(".banner button", "Resume");
    window.sees(".empty", "This page is live");
}

#[test]
fn a_secret_reaches_the_page_only_on_reveal_and_names_stay_text() {
    let cluster = Cluster::start();
    let (home, window) = on_cluster(&cluster, &[]);
    home.write("secret.json", json!({ "apiVersion": "v1", "kind": "Secret", "metadata": { "name": "db" }, "stringData": { "password": "MARKER" } }).to_string());
    home.kubectl("apply -f secret.json");
    command(&window, "secrets", "Secrets");
    window.click(ROWS, "db");
    window.sees("aside", "no workload or pod refers to it");
    window.sees("aside", "password 6 bytes ••••••••");
    window.click("aside summary", "Long annotations");
    window.sees("aside", "last-applied-configuration");
    let cached: Json = window
        .watchers()
        .iter()
        .map(|watcher| window.invoke("list_cached", json!({ "id": watcher["id"] })).unwrap())
        .collect();
    MarkedCredentials::assert_kept(&format!("{cached}{:?}", window.texts("body")));
    window.click("aside button", "Reveal");
    window.sees("aside pre", "MARKER");
    window.check_screen("secret");

    let name = "<img src=x onerror=alert(1)>,a=b";
    cluster.api.create(json!({ "apiVersion": "rbac.authorization.k8s.io/v1", "kind": "Role", "metadata": { "name": name, "namespace": "default" } }));
    home.kubectl("config rename-context prod <b>prod");
    window.sees("header li", "<b>prod Live");
    command(&window, "roles", "Roles");
    window.click(ROWS, name);
    window.sees("aside header", "default / Role");
    window.press(&["w"]);
    window.sees(".watcher", "<img");
    assert_no_markup(&window);
}

#[test]
fn a_long_list_of_problems_can_be_read_to_its_end() {
    let cluster = Cluster::start();
    for number in 0..70 {
        cluster.api.create(pod("shop", &format!("app-{number:02}"), number, Health::Crashing));
    }
    let (_home, window) = on_cluster(&cluster, &[]);
    window.sees(ROWS, "app-00");
    window.press(&["1"]);
    window.sees("[aria-label=Problems][aria-busy=false]", "app-00");
    assert_eq!(window.texts("[aria-label=Problems] li").len(), 30);
    wait_equal(
        || {
            window.run(
                "const groups = all('[aria-label=Problems] li'); groups.at(-1).scrollIntoView(); return groups.length",
            )
        },
        70,
    );
}
