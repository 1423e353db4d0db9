use kubetend_testkit::{keys::*, workloads::*, *};

use crate::*;

#[test]
fn a_cached_object_opens_by_its_name_from_another_kind_and_context() {
    let cluster = Cluster::start();
    cluster.api.create(bare_pod("shop", "checkout-1"));
    let (_home, window) = on_cluster(&cluster, &[]);
    command(&window, "ns", "Namespaces");
    command(&window, "staging", "staging");
    command(&window, "checkout", "checkout-1 Pods · shop prod");
    window.sees("aside header", "checkout-1 Live prod / shop / Pod");
    window.sees("[role=row][aria-selected=true]", "checkout-1");
}

#[test]
fn it_looks_through_the_ticked_contexts_on_request_and_says_what_it_could_not_see() {
    let cluster = Cluster::start();
    let home = Home::default();
    cluster.api.create(config_map("default", "basket-rules", json!({})));
    cluster.api.create(bare_pod("shop", "basket"));
    home.write_config(&[cluster.context("admin"), ("developer", cluster.entry(), json!({ "token": DEVELOPER_TOKEN }))]);
    home.kubectl("config set-context developer --namespace=shop");
    let window = open(&home, &["--idle-period", "0"]);
    window.tick("developer");
    window.click("nav .kind", "Namespaces");
    wait_equal(|| json!(cluster.open_watches()), json!({ "namespaces": 1 }));
    window.press(&[CONTROL, "k"]);
    window.click("dialog p", "in a new tab");
    window.type_text("basket");
    window.sees("#choice-0", "Look for basket in the 2 ticked contexts");
    window.press(&[ENTER]);
    window.sees("dialog [role=status]", "only yours. Could not list:");
    window.sees("dialog [role=status]", " of developer (forbidden)");
    wait_equal(
        || window.texts("dialog [role=option]"),
        ["basket Pods · shop admin", "basket Pods · shop developer", "basket-rules ConfigMaps · default admin"],
    );
    window.check_screen("palette-look");
    window.press(&[ESCAPE]);
    wait_equal(|| json!(cluster.open_watches()), json!({ "namespaces": 1 }));
}

#[test]
fn a_kind_and_a_word_is_a_namespace_or_a_filter() {
    let cluster = Cluster::start();
    cluster.api.create(bare_pod("shop", "web"));
    cluster.api.create(bare_pod("default", "db"));
    let (_home, window) = on_cluster(&cluster, &[]);
    command(&window, "ns", "Namespaces");
    command(&window, "pods shop", "Pods in shop");
    wait_equal(|| column(&window, 1), ["web"]);
    command(&window, "po -A", "Pods in all namespaces");
    wait_equal(|| column(&window, 2), ["db", "web"]);
    command(&window, "pods db", "Pods that match db");
    command(&window, "po !web", "Pods that match !web");
    wait_equal(|| column(&window, 2), ["db"]);
}
