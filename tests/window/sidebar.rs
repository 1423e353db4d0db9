//! Finding one's way: the sidebar, the palette's k9s commands, and custom columns.

use kubetend_testkit::{keys::*, workloads::*, *};

use crate::*;

#[test]
fn a_kind_is_pinned_and_problems_has_its_count_while_it_is_watched() {
    let cluster = Cluster::start();
    cluster.api.create(pod("shop", "web", 0, Health::Crashing));
    let (home, window) = on_cluster(&cluster, &[]);
    let count = || window.texts("nav .kind .tag");
    window.click("nav button", "Problems");
    wait_equal(count, ["1"]);
    window.click("nav button", "Nodes");
    wait_equal(count, [""; 0]);
    window.click("nav button", "Pin");
    window.sees("nav", "Pinned Nodes Workloads");
    window.click("nav button", "Problems");
    window.click("label", "Keep watching");
    window.click("nav button", "Pods");
    cluster.api.create(pod("shop", "cart", 1, Health::NoImage));
    wait_equal(count, ["2"]);

    let window = restart(window, &home, r#""watchesProblems":true"#);
    window.sees("nav", "Problems 2 What changed Helm releases Pinned Nodes");
    window.right_click("nav button", "Nodes");
    window.click("[role=menuitem]", "Unpin");
    window.sees("nav", "Helm releases Workloads");
}

#[test]
fn the_palette_takes_the_commands_of_k9s_and_lists_a_pod_once() {
    let cluster = Cluster::start();
    let api = &cluster.api;
    for (namespace, name) in [("shop", "web"), ("shop", "cart"), ("default", "tools")] {
        api.create(deployment(namespace, name, 1));
    }
    api.create(pod("shop", "web", 0, Health::Running));
    let _metrics = Metrics::start(api, |_| Some(["5m".into(), "9Mi".into()]));
    let (_home, window) = on_cluster(&cluster, &[]);
    window.sees(ROWS, "5m");
    window.press(&[":"]);
    window.type_text(&pod_name("web", 0));
    window.sees("#choice-1", "Look for");
    window.sees("#choice-0", "Pods · shop");
    window.press(&[ESCAPE]);

    command(&window, ":dp", "Deployments");
    command(&window, "ns sho", "Switch to the namespace shop");
    wait_equal(|| column(&window, 1), ["cart", "web"]);
    command(&window, "deploy all /oo @stag", "Deployments in all that match oo");
    chips(&window, &["staging Live"]);
    wait_equal(|| column(&window, 2), ["tools"]);
    command(&window, "ctx prod", "prod");
    command(&window, "po app=nothing", "Pods with app=nothing");
    window.sees(".empty", "Nothing matches");
}

#[test]
fn a_column_from_any_field_is_sorted_filtered_and_kept() {
    let cluster = Cluster::start();
    for (name, days) in [("a", "30"), ("b", "4"), ("c", "100")] {
        cluster.api.create(config_map("shop", name, json!({ "days": days })));
    }
    let home = Home::default();
    home.write_config(&[cluster.context("prod")]);
    let window = open(&home, &["-n", "shop", "configmaps"]);
    window.sees(ROWS, "c");
    window.click("header button", "Columns");
    window.fill("[aria-label='Custom column']", "DAYS:.data[");
    window.click("dialog button", "Add custom column");
    window.sees("dialog [role=alert]", "not valid JSONPath");
    window.check_screen("custom-column-refused");
    window.fill("[aria-label='Custom column']", ".data.days");
    window.click("dialog button", "Add custom column");
    window.sees("dialog li", "days .data.days");
    window.click("dialog button", "Done");
    window.click("[role=columnheader] button", "days");
    wait_equal(|| column(&window, 4), ["4", "30", "100"]);
    window.fill("[aria-label=Filter]", "days:0");

    let window = restart(window, &home, "days:0");
    wait_equal(|| column(&window, 4), ["30", "100"]);
    assert_eq!(cluster.watches("configmaps"), 2);
    window.right_click("[role=columnheader]", "days");
    window.click("[role=menuitem]", "Remove");
    headings(&window, "Name Data Age");
    let subscribers =
        || window.watchers().iter().map(|it| it["subscriberNames"].as_array().unwrap().len()).sum::<usize>();
    wait_equal(subscribers, 1);
}
