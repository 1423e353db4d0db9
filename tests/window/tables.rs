//! Columns, and the order of rows.

use kubetend_testkit::{keys::*, workloads::*, *};

use crate::*;

/// Whether all of the first match lies within the table's visible part, with nothing over its middle.
fn is_in_sight(window: &Window, css: &str) -> Json {
    window.run(&format!(
        "const it = all({css:?})[0]; const [box, grid] = [it, all('[role=grid]')[0]].map((it) => it.getBoundingClientRect());
        return box.left >= grid.left && box.right <= grid.right && it.contains(it.getRootNode().elementFromPoint((box.left + box.right) / 2, box.top + 9))"
    ))
}

#[test]
fn columns_are_resized_hidden_reordered_and_remembered() {
    let cluster = Cluster::start();
    cluster.api.create(pod("shop", "web", 1, Health::Running));
    let (home, window) = on_cluster(&cluster, &[]);
    window.sees(ROWS, "web");
    let width = size(&window, "[role=columnheader].name").0;
    window.drag("[role=separator]", "Width of Name", 80, 0);
    window.drag_onto("[role=columnheader] button", "Age", "Ready");
    headings(&window, "Namespace Name Age Ready Status Restarts");
    assert_eq!(window.texts("[aria-sort]").len(), 0);
    window.press(&[SHIFT, "C"]);
    window.click("dialog label", "Restarts");
    window.click("dialog label", "Node wide");
    window.click("button", "Move Namespace right");
    window.check_screen("columns");
    window.click("button", "Done");
    window.sees("header button", "Columns 1 hidden");

    let window = restart(window, &home, r#""order":["Name""#);
    headings(&window, "Name Namespace Age Ready Status Node");
    assert_eq!(size(&window, "[role=columnheader].name").0, width + 80);
    window.click("header button", "Columns");
    window.click("button", "Reset");
    headings(&window, "Namespace Name Ready Status Restarts Age");
}

#[test]
fn the_name_shows_trouble_while_the_status_is_scrolled_under_it() {
    let cluster = Cluster::start();
    cluster.api.create(pod("shop", "web", 1, Health::Crashing));
    let (_home, window) = on_cluster(&cluster, &[]);
    window.drag("[role=separator]", "Width of Restarts", 200, 0);
    window.resize(900, 600);
    window.click("header button", "Wide");
    window.sees("[role=columnheader]", "Node");
    window.sees(".name[data-badge=Degraded]", "web");
    // A name that has no room for its badge takes the colour instead.
    window.drag("[role=separator]", "Width of Name", -200, 0);
    window.sees(".name:not([data-badge])", "web");
    let troubled = || window.texts("[role=gridcell].name.bad").len();
    window.run("all('[role=grid]')[0].scrollLeft = 0");
    wait_equal(troubled, 0);
    window.run("all('[role=grid]')[0].scrollLeft = 1e6");
    wait_equal(troubled, 1);
}

#[test]
fn show_all_gives_the_keys_back_to_the_table() {
    let cluster = Cluster::start();
    cluster.api.create(bare_pod("shop", "web"));
    let (_home, window) = on_cluster(&cluster, &[]);
    window.fill("[name=filter]", "no such");
    window.click("button", "Show all Pods");
    window.sees(ROWS, "web");
    focus_is_in(&window, "[role=grid]");
}

#[test]
fn a_label_becomes_a_column_that_sorts_and_filters() {
    let cluster = Cluster::start();
    for (name, version) in [("a", json!("1.10")), ("b", Json::Null), ("c", json!("1.9"))] {
        cluster.api.create(bare_pod("shop", name));
        let labels = json!({ "app.kubernetes.io/version": version, "tier": "web" });
        cluster.api.patch(&format!("/api/v1/namespaces/shop/pods/{name}"), json!({ "metadata": { "labels": labels } }));
    }
    let (_home, window) = on_cluster(&cluster, &[]);
    window.click("header button", "Columns");
    window.fill("dialog form input", "tier=web");
    window.click("button", "Add label column");
    window.sees("dialog [role=alert]", "\"tier=web\" is not a valid label key");
    window.fill("dialog form input", " app.kubernetes.io/version ");
    window.click("button", "Add label column");
    // Its line moves the buttons.
    window.sees("dialog li", "app.kubernetes.io/version");
    window.click("button", "Done");
    window.sees("[role=columnheader]", "app.kubernetes.io/version");
    command(&window, "sort by version", "Sort by app.kubernetes.io/version");
    wait_equal(|| column(&window, 7), ["1.9", "1.10", ""]);
    window.fill("[name=filter]", "app.kubernetes.io/version:1.10");
    wait_equal(|| column(&window, 2), ["a"]);
    window.click(ROWS, "1.10");
    window.click("aside button", "tier=web");
    window.click("[role=menuitemcheckbox]", "Show as a column");
    wait_equal(|| column(&window, 8), ["web"]);
}

#[test]
fn beside_a_pane_no_column_is_dropped_and_the_names_end_stays_in_sight() {
    let cluster = Cluster::start();
    cluster.api.create(pod("shop", "checkout-service-with-a-very-long-name", 1, Health::Running));
    let (_home, window) = on_cluster(&cluster, &[]);
    window.resize(900, 600);
    window.tick("staging");
    window.click(ROWS, "checkout");
    headings(&window, "Name Context Namespace Ready Status Restarts Age");
    window.sees(".unseen", "more");
    let name = pod_name("checkout-service-with-a-very-long-name", 1);
    assert_eq!(column(&window, 1), [&*name, &name]);
    let end = "const cell = all('[role=gridcell].name')[0]; const range = new Range(); range.selectNode(cell.querySelector('span').nextSibling);
        return range.getBoundingClientRect().right <= cell.getBoundingClientRect().right - 8 && String(range).slice(-5)";
    assert_eq!(window.run(end), name[name.len() - 5..]);

    wait_until("the last column", || {
        window.run("all('.unseen')[0]?.click(); await new Promise(requestAnimationFrame)");
        window.texts(".unseen").is_empty()
    });
    assert_eq!(
        [is_in_sight(&window, "[role=gridcell].name"), is_in_sight(&window, "[role=gridcell]:last-child")],
        [true, true]
    );
    window.check_screen("scrolled");
}

#[test]
fn a_filter_finds_a_node_without_wide() {
    let cluster = Cluster::start();
    for number in [0, 1] {
        cluster.api.create(pod("shop", "web", number, Health::Running));
    }
    let (_home, window) = on_cluster(&cluster, &[]);
    window.fill("[name=filter]", "worker-2|nowhere");
    wait_equal(|| column(&window, 2), [pod_name("web", 1)]);
}

#[test]
fn events_are_newest_first() {
    let cluster = Cluster::start();
    let web = cluster.api.create(pod("shop", "web", 0, Health::Running));
    for (reason, seconds) in [("Middle", 600), ("Oldest", 3000), ("Newest", 5)] {
        let mut event = event(&web, "Normal", reason, "");
        event["lastTimestamp"] = ago(seconds).into();
        cluster.api.create(event);
    }
    let (_home, window) = on_cluster(&cluster, &[]);

    command(&window, "ev shop", "Events in shop");
    wait_equal(|| column(&window, 3), ["Newest", "Middle", "Oldest"]);
    cluster.api.create(json!({ "apiVersion": "v1", "kind": "Event", "metadata": { "name": "zz", "namespace": "shop" }, "involvedObject": { "namespace": "shop" }, "type": "Normal", "reason": "Now", "lastTimestamp": ago(0) , "firstTimestamp": ago(0) }));
    wait_equal(|| column(&window, 3), ["Now", "Newest", "Middle", "Oldest"]);
    window.click("[role=columnheader] button", "Last Seen");
    wait_equal(|| column(&window, 3), ["Oldest", "Middle", "Newest", "Now"]);
}
