//! Tabs, and what the window remembers.

use kubetend_testkit::{keys::*, workloads::*, *};

use crate::*;

const TABS: &str = "[aria-label=Tabs] [role=tab]";

#[track_caller]
fn tabs(window: &Window, expected: &[&str], current: usize) {
    let position = format!("return all('{TABS}').findIndex((it) => it.ariaSelected == 'true')");
    wait_equal(|| json!([window.texts(TABS), window.run(&position)]), json!([expected, current]));
}

#[test]
fn tabs_open_step_move_close_and_reopen() {
    let cluster = Cluster::start();
    cluster.api.create(bare_pod("shop", "web"));
    let (_home, window) = on_cluster(&cluster, &[]);
    window.press(&[CONTROL, "t"]);
    command(&window, "ns", "Namespaces");
    window.click_with(CONTROL, "nav [role=option]", "staging");
    tabs(&window, &["Pods prod", "Namespaces prod", "Namespaces staging"], 2);
    window.press(&[CONTROL, TAB]);
    window.sees(ROWS, "web");
    window.press(&[CONTROL, ENTER]);
    window.sees("aside h2", "web");
    window.press(&[CONTROL, SHIFT, TAB]);
    tabs(&window, &["Pods prod", "Pods prod", "Namespaces prod", "Namespaces staging"], 0);
    assert_eq!(window.texts("aside").len(), 0);

    window.press(&[CONTROL, "w"]);
    window.sees("aside h2", "web");
    window.drag_onto(TABS, "Namespaces staging", "Pods prod");
    tabs(&window, &["Namespaces staging", "Pods prod", "Namespaces prod"], 1);
    for _ in 0..3 {
        window.press(&[CONTROL, "w"]);
    }
    window.sees(".empty", "Choose a context");
    window.press(&[CONTROL, SHIFT, "t"]);
    tabs(&window, &["Namespaces staging"], 0);
    window.sees(ROWS, "kube-system");
}

#[test]
fn a_hidden_tab_lets_its_watchers_go_and_follows_a_rename() {
    let cluster = Cluster::start();
    cluster.api.create(bare_pod("shop", "web"));
    let (home, window) = on_cluster(&cluster, &["--idle-period", "1"]);
    window.click(ROWS, "web");
    wait_equal(|| cluster.watches("pods"), 2);
    window.right_click("nav .kind", "Jobs");
    window.click("[role=menuitem]", "Open in a new tab");
    wait_equal(|| json!(cluster.open_watches()), json!({ "jobs": 1 }));
    home.kubectl("config rename-context prod live");
    tabs(&window, &["Pods live", "Jobs live"], 1);
    window.click(TABS, "Pods");
    window.sees("aside header", "web Live live / shop");
    wait_equal(|| json!(cluster.open_watches()), json!({ "pods": 2, "services": 1 }));
}

#[test]
fn tabs_come_back_as_they_were_and_only_the_one_on_screen_connects() {
    let cluster = Cluster::start();
    let home = Home::default();
    for (number, app) in ["a-web", "b-web", "db"].into_iter().enumerate() {
        cluster.api.create(pod("shop", app, number, Health::Crashing));
    }
    cluster.api.create(pod("shop", "c-web", 3, Health::Running));
    let relay = Relay::start(Protocol::Plain, cluster.port);
    let prod = ("prod", cluster.entry_at(&relay.url("https")), json!({ "token": ADMIN_TOKEN }));
    home.write_config(&[prod, cluster.context("staging")]);
    let window = open(&home, &[]);
    window.fill("[name=filter]", "web");
    window.click("header button", "Problems");
    window.click("[role=columnheader] button", "Name");
    window.click("[role=columnheader] button", "Name");
    // Or the row would move from under the pointer.
    wait_equal(|| column(&window, 2).iter().map(|name| name[..5].to_owned()).collect::<Vec<_>>(), ["b-web", "a-web"]);
    window.click(ROWS, "a-web");
    window.press(&["y"]);
    window.press(&[CONTROL, "t"]);
    command(&window, "staging", "staging");
    command(&window, "ns", "Namespaces");

    let before = relay.proxy_handshakes().len();
    let window = restart(window, &home, r#""resource":"namespaces"},"problemsOnly""#);
    tabs(&window, &["Pods problems /web prod", "Namespaces staging"], 1);
    window.sees("nav", "Deployments");
    wait_equal(|| json!(cluster.open_watches()), json!({ "namespaces": 1 }));
    assert_eq!(relay.proxy_handshakes().len(), before);
    window.press(&[CONTROL, TAB]);
    wait_equal(|| column(&window, 2), [pod_name("b-web", 1), pod_name("a-web", 0)]);
    window.sees("aside .line", &format!("name: {}", pod_name("a-web", 0)));

    window.quit();
    let window = open(&home, &["--context", "staging"]);
    tabs(&window, &["Pods problems /web prod", "Namespaces staging", "Pods staging"], 2);
}

#[test]
fn each_context_keeps_its_namespace_and_each_kind_its_wide() {
    let cluster = Cluster::start();
    for namespace in ["default", "shop"] {
        cluster.api.create(bare_pod(namespace, &format!("in-{namespace}")));
    }
    let (home, window) = on_cluster(&cluster, &[]);
    command(&window, "pods shop", "Pods in shop");
    window.click("button", "Wide");
    window.sees("[role=columnheader]", "Nominated Node");
    window.click("nav [role=option]", "staging");
    wait_equal(|| column(&window, 2), ["in-default", "in-shop"]);
    command(&window, "svc", "Services");
    headings(&window, "Namespace Name Type Cluster-IP External-IP Port(s) Age");
    home.kubectl("config rename-context prod live");

    let window = restart(window, &home, r#""id":"live""#);
    window.sees("h1", "Services");
    window.click("nav [role=option]", "live");
    window.click("nav .kind", "Pods");
    wait_equal(|| column(&window, 1), ["in-shop"]);
    window.sees("[role=columnheader]", "Nominated Node");
}

#[test]
fn a_view_is_saved_by_name_opened_and_deleted_with_undo() {
    let cluster = Cluster::start();
    for name in ["web", "db"] {
        cluster.api.create(bare_pod("shop", name));
    }
    let (home, window) = on_cluster(&cluster, &[]);
    window.tick("staging");
    window.fill("[name=filter]", "db");
    window.press(&[CONTROL, "s"]);
    window.fill("dialog input", " <b>All databases ");
    window.press(&[ENTER]);
    command(&window, "staging", "staging");
    command(&window, "ns", "Namespaces");

    let window = restart(window, &home, r#""resource":"namespaces"},"problemsOnly""#);
    window.sees(ROWS, "kube-system");
    window.press(&["v"]);
    window.type_text("data");
    window.sees("#choice-0", "<b>All databases saved view");
    window.press(&[ENTER]);
    chips(&window, &["prod Live", "staging Live"]);
    wait_equal(|| column(&window, 3), ["db", "db"]);
    window.right_click("nav .view", "All databases");
    window.click("[role=menuitem]", "Delete");
    wait_equal(|| window.texts("nav .view").len(), 0);
    window.click(".notice button", "Undo");
    window.sees("nav .view", "All databases");
}

#[test]
fn two_windows_keep_each_others_views() {
    let cluster = Cluster::start();
    let (home, first) = on_cluster(&cluster, &[]);
    let second = open(&home, &[]);
    for (window, name) in [(&first, "one"), (&second, "two"), (&first, "three")] {
        window.sees("header li", "Live");
        window.press(&[CONTROL, "s"]);
        window.fill("dialog input", name);
        window.press(&[ENTER]);
        wait_until("the view to be saved", || home.read(SETTINGS).contains(&format!("\"{name}\"")));
    }
    wait_equal(|| first.texts("nav .view"), ["one", "two", "three"]);
}

#[test]
fn a_damaged_preference_is_set_aside_and_a_later_one_left_alone() {
    let cluster = Cluster::start();
    let home = Home::default();
    home.write_config(&[cluster.context("prod")]);
    let tabs = json!({ "version": 1, "tabs": [{ "place": 7 }] });
    let layouts = json!({ "version": 2, "other": [] });
    home.write(SETTINGS, json!({ "version": 1, "preferences": { "tabs": tabs, "layouts": layouts } }).to_string());
    let window = open(&home, &[]);
    window.sees(
        ".notice",
        "“tabs” was damaged and has been reset. Its old value is in the settings file as tabs.damaged",
    );
    window.sees(".notice", "“layouts” is from a later release");
    window.click("nav button", "Pods");
    window.click("button", "Wide");
    window.sees("[aria-pressed=true]", "Wide");
    window.fill("[name=filter]", "afterwards");
    wait_until("the tab to be saved", || home.read(SETTINGS).contains("afterwards"));
    let stored = &serde_json::from_str::<Json>(&home.read(SETTINGS)).unwrap()["preferences"];
    assert_eq!((&stored["tabs.damaged"], &stored["layouts"]), (&tabs, &layouts));
}
