use kubetend_testkit::{workloads::bare_pod, *};

use crate::*;

#[test]
fn stop_and_restart_work_on_one_a_selection_a_context_and_all() {
    let cluster = Cluster::start();
    let (_home, window) = on_cluster(&cluster, &[]);
    cluster.api.create(bare_pod("shop", "web"));
    command(&window, "svc", "Services");
    for resource in ["pods", "configmaps", "nodes", "events"] {
        window.invoke("start_watcher", json!({ "context": "staging", "resource": resource })).unwrap();
    }
    window.press(&["w"]);
    window.sees("footer", "6 open connections");
    assert_eq!(window.texts(".group th"), ["prod", "staging"]);
    for row in ["pods Live idle, stops in", "services Live table", "nodes Live pinned"] {
        window.sees(".watcher", row);
    }
    window.sees("[aria-label='1 event in the last minute']", "");
    let settles = |open: i64, ended: i64| {
        wait_equal(
            || {
                (
                    cluster.watches("pods"),
                    cluster.finished("WATCH", "pods"),
                    window.texts(".watcher .good").len() == window.watchers().len(),
                )
            },
            (open, ended, true),
        )
    };
    settles(2, 0);

    window.click("button", "Restart pods of prod");
    settles(2, 1);
    window.click("button", "Restart all of staging");
    settles(2, 2);
    window.click("button", "Restart all");
    settles(2, 4);
    window.click("input", "Select pods of prod");
    window.click("input", "Select nodes of staging");
    window.click("button", "Restart 2 selected");
    settles(2, 5);
    window.click("button", "Stop 2 selected");
    wait_equal(|| json!(cluster.open_watches()), json!({ "pods": 1, "services": 1, "configmaps": 1, "events": 1 }));
    window.click("button", "Stop all of staging");
    wait_equal(|| json!(cluster.open_watches()), json!({ "services": 1 }));
    window.click("button", "Stop all");
    wait_until("no watch", || cluster.open_watches().is_empty());
    window.sees("footer", "0 open connections");
}
