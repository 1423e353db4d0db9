use kubetend_testkit::{workloads::*, *};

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
    wait_equal(|| window.texts(".group th"), ["prod", "staging"]);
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

#[test]
fn rows_keep_their_place_so_that_a_double_click_stops_one_watcher() {
    let cluster = Cluster::start();
    let (_home, window) = on_cluster(&cluster, &[]);
    for resource in ["configmaps", "nodes", "events"] {
        window.invoke("start_watcher", json!({ "context": "staging", "resource": resource })).unwrap();
    }
    window.press(&["w"]);
    wait_equal(|| window.texts(".watcher .good").len(), 4);
    // As a mouse does it: the second click goes to whatever is there once the first has had its effect.
    let double_click = |label: &str| {
        window.run(&format!(
            "const button = all(`[aria-label='{label}']`)[0];
            const [root, box, before] = [button.getRootNode(), button.getBoundingClientRect(), all('.watcher').length];
            const under = () => root.elementFromPoint(box.right - 10, box.top + box.height / 2);
            const click = (detail) => under().dispatchEvent(new MouseEvent('click', {{ detail, bubbles: true }}));
            click(1);
            while (all('.watcher').length === before) await new Promise((again) => setTimeout(again, 10));
            click(2);
            return [under().getAttribute('aria-label'), all('tr.ended').map(words).map((row) => row.split(' ', 2).join(' '))];"
        ))
    };
    window.run("all('.watcher').at(-3).scrollIntoView({ block: 'center' })");
    assert_eq!(
        double_click("Stop configmaps of staging"),
        json!(["Stop configmaps of staging", ["configmaps Stopped"]])
    );
    window.check_screen("watcher-stopped");
    wait_until("the row to leave", || window.texts("tr.ended").is_empty());

    window.click("input", "Select nodes of staging");
    assert_eq!(double_click("Stop 1 selected"), json!(["Stop all", ["nodes Stopped"]]));
    wait_until("the row to leave", || window.texts("tr.ended").is_empty());
    wait_equal(|| json!(cluster.open_watches()), json!({ "pods": 1, "events": 1 }));
}

#[test]
fn the_watchers_behind_the_usage_columns_are_told_apart_and_resume() {
    let cluster = Cluster::start();
    cluster.api.create(pod("shop", "web", 0, Health::Running));
    let _metrics = Metrics::start(&cluster.api, |_| Some(["150m".into(), "200Mi".into()]));
    let (_home, window) = on_cluster(&cluster, &[]);
    window.sees(ROWS, "200Mi");
    window.press(&["w"]);
    window.sees(".watcher", "pods Live table: usage");
    window.click("button", "Stop pods.metrics.k8s.io of prod");
    window.sees("[role=note]", "The watcher of pods.metrics.k8s.io was stopped");
    assert!(!window.texts(ROWS).concat().contains("200Mi"));
    window.check_screen("usage-stopped");
    window.click("header button", "Resume");
    window.sees(ROWS, "200Mi");
    wait_equal(|| window.texts("[role=note]").len(), 0);
}
