//! The layout of a summary.

use kubetend_testkit::{workloads::*, *};

use crate::*;

#[test]
fn the_pane_has_buttons_that_fit_its_kind_and_act_on_its_object() {
    let cluster = Cluster::start();
    let api = &cluster.api;
    for name in ["cart", "web"] {
        api.create(deployment("shop", name, 1));
    }
    api.create(pod("shop", "web", 0, Health::Crashing));
    let (_home, window) = on_cluster(&cluster, &[]);
    let buttons = || window.texts("aside [aria-label=Actions] button");
    window.click(ROWS, "web");
    wait_equal(buttons, ["Logs", "Shell", "Port-forward", "Files", "Edit"]);
    window.sees("aside .card", "Container app State Waiting: CrashLoopBackOff");
    window.sees("aside [aria-label=Conditions] tr", "Ready False ContainersNotReady");

    command(&window, "deploy", "Deployments");
    window.click(ROWS, "web");
    wait_equal(buttons, ["Logs", "Restart", "Roll back", "Scale", "Edit"]);
    window.click_with(keys::CONTROL, ROWS, "cart");
    window.click("aside button", "Restart");
    window.sees("dialog h2", "Restart: web");
    assert!(!window.texts("dialog")[0].contains("cart"));
}

#[test]
fn a_custom_object_is_a_tree_with_its_crds_descriptions() {
    let cluster = Cluster::start();
    let mut definition = backup_definition();
    let days = json!({ "type": "integer", "description": details::MARKUP });
    let retention =
        json!({ "type": "object", "description": "How long copies are kept.", "properties": { "days": days } });
    definition["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["spec"] = json!({ "type": "object", "x-kubernetes-preserve-unknown-fields": true, "properties": { "retention": retention } });
    cluster.api.create(definition);
    let spec = json!({ "retention": { "days": 30 }, "bytes": 9007199254740993_i64, "targets": [{ "name": "eu", "bucket": "b" }] });
    let backup =
        json!({ "apiVersion": "demo.invalid/v1", "kind": "Backup", "metadata": { "name": "orders" }, "spec": spec });
    eventually(|| cluster.api.json("POST", "/apis/demo.invalid/v1/namespaces/shop/backups", Some(&backup)));
    eventually(|| cluster.api.json("GET", "/openapi/v3/apis/demo.invalid/v1", None));
    let (_home, window) = on_cluster(&cluster, &[]);
    command(&window, "backups", "Backups");
    window.click(ROWS, "orders");
    window.sees("[aria-label=Fields]", &format!("retention How long copies are kept. days: 30 {}", details::MARKUP));
    window.sees("[aria-label=Fields]", "targets 1 item [0] eu bucket: b");
    window.sees("[aria-label=Fields]", "bytes: 9007199254740993");
    assert_eq!(window.texts("aside [aria-label=Actions] button"), ["Edit"]);
    details::assert_no_markup(&window);
    window.check_screen("field-tree");

    cluster.api.delete("/apis/apiextensions.k8s.io/v1/customresourcedefinitions/backups.demo.invalid");
    window.sees(".banner", "This kind was removed from prod");
    window.check_screen("kind-removed");
}
