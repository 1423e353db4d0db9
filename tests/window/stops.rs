//! The main job, whole: each kind of watcher is stopped by hand and stays so, and a removal closes the rest.

use std::collections::BTreeSet;

use kubetend_testkit::{keys::*, workloads::*, *};

use crate::*;

/// The watchers, each as its row in the inspector is titled.
fn watching(window: &Window) -> BTreeSet<String> {
    let title = |watcher: &Json| {
        let namespace = watcher["namespace"].as_str().map(|namespace| format!("in {namespace}"));
        let [resource, labels, fields, shape] =
            ["resource", "labelSelector", "fieldSelector", "shape"].map(|field| watcher[field].as_str());
        let words: Vec<_> = [resource, namespace.as_deref(), labels, fields].into_iter().flatten().collect();
        format!("{} ({})", words.join(" "), shape.unwrap())
    };
    window.watchers().iter().map(title).collect()
}

/// Waits until these are all the watchers, and the server counts a watch for each that is not polled.
#[track_caller]
fn runs(window: &Window, cluster: &Cluster, expected: &BTreeSet<String>) {
    let watches = expected.iter().filter(|title| !title.contains("metrics.k8s.io")).count() as i64;
    wait_equal(|| (watching(window), cluster.open_watches().values().sum::<i64>()), (expected.clone(), watches));
}

/// Clicks Stop in a row of the inspector.
fn stop(window: &Window, row: &str) {
    show_panel(window, "open connection");
    window.click(&format!("tr:has([title='{row}']) > td > [aria-label^=Stop]"), "Stop");
    window.press(&["w"]);
}

/// Checks that the page says what is stopped: now, after a reload, and in another tab.
#[track_caller]
fn stays_stopped(window: &Window, home: &Home, saved: &str, check: impl Fn()) {
    check();
    wait_until("the tab to be saved", || home.read(SETTINGS).split_whitespace().collect::<String>().contains(saved));
    window.reload();
    check();
    window.press(&[CONTROL, "t"]);
    wait_equal(|| window.texts("[aria-label=Tabs] [role=tab]").len(), 2);
    check();
    window.press(&[CONTROL, "w"]);
    check();
}

#[test]
fn each_kind_of_watcher_stays_stopped_while_the_others_go_on_and_a_removal_closes_them_all() {
    let cluster = Cluster::start();
    let kubelet = Kubelet::start(&cluster.api);
    cluster.api.create(running_pod("shop", "web"));
    kubelet.print("shop/web/app", "web is up");
    let _metrics = Metrics::start(&cluster.api, |_| Some(["150m".into(), "200Mi".into()]));
    let (home, window) = on_cluster(&cluster, &["--idle-period", "1"]);
    let titles = |titles: &[&str]| titles.iter().map(|title| (*title).to_owned()).collect::<BTreeSet<_>>();
    let table = "pods (table)";
    let requests = "pods (objects)";
    let metrics = "pods.metrics.k8s.io (objects)";
    let pane = "pods in shop metadata.name=web (objects)";
    window.sees(ROWS, "200Mi");
    runs(&window, &cluster, &titles(&[table, requests, metrics]));

    // The usage columns.
    stop(&window, requests);
    stays_stopped(&window, &home, "\"pods\"", || {
        window.sees("[role=note]", "The watcher of pods was stopped");
        window.sees(ROWS, "200Mi");
        runs(&window, &cluster, &titles(&[table, metrics]));
    });
    stop(&window, metrics);
    stays_stopped(&window, &home, "\"pods\"", || {
        window.sees("[role=note]", "The watcher of pods.metrics.k8s.io was stopped");
        runs(&window, &cluster, &titles(&[table]));
    });

    // One of the watchers behind a pane's summary, and the pane's own.
    let open_pane = |page: &str| {
        if window.texts("aside").is_empty() {
            window.click(ROWS, "web");
        }
        window.click("aside [role=tab]", page);
    };
    let part = "services in shop (objects)";
    open_pane("Summary");
    window.sees("aside [aria-label=Usage]", "200Mi in use");
    let mut running = watching(&window);
    assert!(running.remove(part), "{running:?}");
    stop(&window, part);
    stays_stopped(&window, &home, "\"name\":\"web\"", || {
        open_pane("Summary");
        window.sees("aside .banner", "You stopped watching Services in prod");
        runs(&window, &cluster, &running);
    });
    window.check_screen("stopped-in-summary");

    // A log.
    open_pane("Logs");
    window.sees("aside .line", "web is up");
    stop(&window, "log of pod/web in shop");
    stays_stopped(&window, &home, "\"page\":\"Logs\"", || {
        open_pane("Logs");
        window.sees("aside .banner", "You stopped this view of prod (log)");
        runs(&window, &cluster, &titles(&[table, pane]));
        wait_equal(|| cluster.open_streams(), 0);
    });

    open_pane("YAML");
    stop(&window, pane);
    stays_stopped(&window, &home, "\"page\":\"YAML\"", || {
        open_pane("YAML");
        window.sees("aside .banner", "You stopped this view of prod");
        runs(&window, &cluster, &titles(&[table]));
    });
    window.check_screen("stopped-pane");
    // The log has a stop of its own, and does not wait for the pane's watcher.
    window.click(ROWS, "web");
    window.press(&["l"]);
    window.sees("[data-region=dock] .banner", "You stopped this view of prod (log)");
    window.click("[data-region=dock] .banner button", "Resume");
    window.sees(LINES, "web is up");
    assert_eq!(watching(&window), titles(&[table]));
    window.click("button", "Close the log");
    wait_equal(|| cluster.open_streams(), 0);
    window.click("aside .banner button", "Resume");
    window.sees("aside .key", "apiVersion");
    runs(&window, &cluster, &titles(&[table, pane]));

    // The table. Its pane goes on.
    stop(&window, table);
    stays_stopped(&window, &home, "\"page\":\"YAML\"", || window.sees(".banner", "You stopped this view of prod"));
    runs(&window, &cluster, &titles(&[pane]));

    // Problems shares the watcher that the usage columns had, and loses one more.
    command(&window, "problems", "Problems");
    window.sees(".banner", "You stopped watching Pods in prod");
    window.sees("section[aria-busy=false]", "");
    wait_until("the pane's watcher to go", || !watching(&window).contains(pane));
    let mut running = watching(&window);
    assert!(running.remove("nodes (objects)"), "{running:?}");
    stop(&window, "nodes (objects)");
    stays_stopped(&window, &home, "\"insight\":\"problems\"", || {
        window.click("nav button", "Problems");
        window.sees(".banner", "You stopped watching Nodes, Pods in prod");
        chips(&window, &["prod Live"]);
        runs(&window, &cluster, &running);
    });
    window.check_screen("stopped-in-problems");

    // A click on another context resumes nothing, and one on this context everything.
    window.tick("staging");
    chips(&window, &["prod Live", "staging Live"]);
    window.tick("staging");
    window.sees(".banner", "You stopped watching Nodes, Pods in prod");
    runs(&window, &cluster, &running);
    window.click("nav [role=option]", "prod");
    running.extend(titles(&["nodes (objects)", requests]));
    runs(&window, &cluster, &running);
    command(&window, "pods", "Pods");
    window.sees(ROWS, "200Mi");
    open_pane("Logs");
    window.sees("aside .line", "web is up");
    assert_eq!(cluster.open_streams(), 1);

    home.kubectl("config delete-context prod");
    window.sees(".banner", "prod was removed from the kubeconfig");
    wait_equal(|| (cluster.open_watches().len(), cluster.open_streams()), (0, 0));
    window.sees("footer", "0 open connections");
}
