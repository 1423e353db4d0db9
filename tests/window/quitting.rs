//! Quitting asks first while a task runs, and a drain that was cut short can be continued.

use kubetend_testkit::{keys::*, workloads::*, *};

use crate::{changes::*, *};

const UNFINISHED: &str = "main > .banner";

#[track_caller]
pub fn exits(window: &Window) {
    wait_until("the app to exit", || !is_running(window.pid));
}

/// After the script has returned, since the driver gets no answer from a page that has gone.
#[track_caller]
pub fn confirm(window: &Window) {
    window.run(
        "const button = all('dialog button').find((it) => words(it) == 'Quit'); setTimeout(() => button.click(), 200)",
    );
    exits(window);
}

fn drain_options(window: &Window) -> Json {
    window.run("return all('dialog header input').map((it) => it.type == 'checkbox' ? it.checked : it.value)")
}

#[test]
fn a_drain_is_named_at_a_quit_and_continued_after_a_quit_a_kill_and_a_stop() {
    let cluster = Cluster::start();
    let _kubelet = Kubelet::start(&cluster.api);
    let node = cluster.api.create(pod("shop", "web", 0, Health::Running))["spec"]["nodeName"].take();
    let node = node.as_str().unwrap();
    cluster.api.create(budget("shop", "web", 1));
    let home = Home::default();
    home.write_config(&[cluster.context("lab")]);
    let window = open(&home, &["nodes"]);
    // The rows are drawn again when the kind is known, and this notice then moves them down.
    window.sees("main", "the cluster has no metrics API");
    window.right_click(ROWS, node);
    window.click("[role=menuitem]", "Drain…");
    window.fill("[aria-label='Grace period']", "7");
    window.click("dialog label", "Evict pods with an emptyDir");
    window.sees("dialog [aria-busy=false] code", "--delete-emptydir-data");
    window.click(READY, "Drain");
    window.sees(RECORDS, "Held up");

    window.press(&[CONTROL, "q"]);
    window.sees("dialog li", &format!("Drain Node {node}"));
    window.sees("dialog li", "the node stays cordoned");
    window.check_screen("quit");
    window.press(&[ENTER]);
    wait_equal(|| window.texts("dialog"), [""; 0]);
    window.close();
    window.sees("dialog", "Quit Kubetend?");
    // Longer than the app waits for a page that does not answer.
    window.run("await new Promise((done) => setTimeout(done, 6000))");
    confirm(&window);

    let continue_drain = |window: &Window, button: &str| {
        window.click(button, "Continue…");
        window.sees(READY, "Drain");
        assert_eq!(drain_options(window), json!(["7", false, true]));
        window.sees("dialog code", "--grace-period=7");
        window.click(READY, "Drain");
        window.sees(RECORDS, "Held up");
        wait_equal(|| window.texts(UNFINISHED), [""; 0]);
    };
    let window = open(&home, &[]);
    window.sees(UNFINISHED, &format!("The drain of {node} in lab was not finished"));
    show_panel(&window, "Changes");
    window.sees(RECORDS, "Stopped");
    window.check_screen("drain-unfinished");
    continue_drain(&window, "main > .banner button");
    signal(window.pid, "KILL");

    let window = open(&home, &[]);
    window.sees(UNFINISHED, "was not finished");
    assert_eq!(window.texts(UNFINISHED).len(), 1);
    continue_drain(&window, "main > .banner button");
    window.click("[aria-label^=Changes] button", "Stop");
    window.sees("[aria-label^=Changes] button", "Continue…");
    window.close();
    exits(&window);

    let window = open(&home, &[]);
    window.click("main > .banner button", "Dismiss");
    let window = restart(window, &home, "\"dismissed\":[\"");
    show_panel(&window, "Changes");
    assert_eq!(window.texts(UNFINISHED), [""; 0]);
    continue_drain(&window, "[aria-label^=Changes] button");
    cluster.api.delete("/apis/policy/v1/namespaces/shop/poddisruptionbudgets/web");
    let pod = format!("/api/v1/namespaces/shop/pods/{}", pod_name("web", 0));
    wait_equal(|| cluster.api.get(&pod)["metadata"]["deletionGracePeriodSeconds"].take(), 7);
}

#[test]
fn stop_ends_the_tasks_of_every_context_of_a_record() {
    let cluster = Cluster::start();
    let other = Cluster::start();
    other.api.create(deployment("shop", "web", 1));
    let (_home, window) = on_deployments(&cluster, &[cluster.context("one"), other.context("two")], &[]);
    let tasks = || window.run("return (await call('list_connections')).filter(({ kind }) => kind == 'task').length");
    window.tick("two");
    wait_equal(|| window.texts(ROWS).len(), 2);
    select_all(&window, 2);
    window.press(&["r"]);
    window.click(READY, "Restart 2 objects");
    window.sees(RECORDS, "Under way");
    assert_eq!(tasks(), 2);
    window.click("button", "Stop following");
    wait_equal(tasks, 0);
}

#[test]
fn a_page_that_hangs_does_not_keep_the_app_open() {
    let home = Home::default();
    let window = open(&home, &[]);
    let (page, _) = children(window.pid).into_iter().find(|(_, name)| name.starts_with("WebKitWeb")).unwrap();
    signal(page, "STOP");
    window.close();
    exits(&window);
    signal(page, "KILL");
}
