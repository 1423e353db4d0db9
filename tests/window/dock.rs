//! The dock, the dividers and the zoom.

use kubetend_testkit::{keys::*, workloads::*, *};

use crate::*;

const DOCK: &str = "[data-region=dock]";

fn with_logs(cluster: &Cluster) -> (Kubelet, Home, Window) {
    let kubelet = Kubelet::start(&cluster.api);
    for name in ["db", "web"] {
        cluster.api.create(bare_pod("shop", name));
        kubelet.print(&format!("shop/{name}/app"), &format!("{name} is up"));
    }
    let (home, window) = on_cluster(cluster, &["--idle-period", "1"]);
    window.sees(ROWS, "web");
    (kubelet, home, window)
}

#[test]
fn logs_stay_while_you_browse_and_end_with_their_tab() {
    let cluster = Cluster::start();
    let (kubelet, _home, window) = with_logs(&cluster);
    window.type_text("jljl");
    wait_equal(|| window.texts(LINES), ["web is up"]);
    window.press(&[CONTROL, "t"]);
    command(&window, "staging", "staging");
    command(&window, "ns", "Namespaces");
    window.press(&["w"]);
    window.sees(".task", "log of pod/db in shop Live");
    window.press(&[CONTROL, "j"]);
    kubelet.print("shop/db/app", "printed out of sight");
    window.click("[aria-label=Dock] [role=tab]", "db prod");
    wait_equal(|| window.texts(LINES), ["db is up", "printed out of sight"]);
    assert_eq!(kubelet.streams(), 2);

    window.press(&[CONTROL, "w"]);
    wait_equal(|| (kubelet.streams(), window.texts(LINES)), (1, vec!["web is up".to_owned()]));
    assert_eq!(window.texts("[aria-label=Tabs] [role=tab]").len(), 2);
    cluster.api.delete("/api/v1/namespaces/shop/pods/web");
    window.sees(DOCK, "The pod web was deleted");
    wait_equal(|| window.texts(LINES), ["web is up", "— the pod was deleted —"]);
    window.click("[aria-label=Dock] [role=tab]", "Inspector");
    window.sees(".task", "log of pod/web in shop Waiting");
}

#[test]
fn two_logs_that_are_opened_before_their_code_has_loaded_both_show() {
    let cluster = Cluster::start();
    let (kubelet, _home, window) = with_logs(&cluster);
    window.run(
        "for (const key of 'jljl') {
            active().dispatchEvent(new KeyboardEvent('keydown', { key, bubbles: true, composed: true }));
            await null;
        }",
    );
    wait_equal(|| (window.texts(LINES), kubelet.streams()), (vec!["web is up".to_owned()], 2));
}

#[test]
fn a_log_follows_a_rename_holds_a_stop_and_ends_with_its_context() {
    let cluster = Cluster::start();
    let (kubelet, home, window) = with_logs(&cluster);
    window.press(&["l"]);
    window.sees(LINES, "db is up");
    command(&window, "staging", "staging");
    window.press(&["w"]);
    window.click("button", "Stop log of pod/db in shop of prod");
    window.press(&["w"]);
    window.sees(DOCK, "You stopped this view of prod (log)");
    home.kubectl("config rename-context prod live");
    window.sees(DOCK, "You stopped this view of live (log)");
    wait_equal(|| kubelet.streams(), 0);
    kubelet.print("shop/db/app", "meanwhile");
    assert_eq!(window.texts(LINES), ["db is up"]);
    window.click("button", "Resume");
    wait_equal(|| window.texts(LINES), ["db is up", "meanwhile"]);
    home.kubectl("config delete-context live");
    window.sees(DOCK, "was removed from the kubeconfig");
    wait_equal(|| kubelet.streams(), 0);
}

#[test]
fn every_divider_drags_and_is_remembered() {
    let cluster = Cluster::start();
    let (_kubelet, home, window) = with_logs(&cluster);
    let open_both = |window: &Window| {
        window.click(ROWS, "db");
        window.press(&["l"]);
        window.sees(LINES, "db is up");
    };
    let sizes = |window: &Window| {
        [size(window, "nav").0, size(window, "nav .list").1, size(window, ".pane").0, size(window, DOCK).1]
    };
    open_both(&window);
    let before = sizes(&window);
    window.drag("[role=separator]", "Width of the pane", -60, 0);
    window.drag("[role=separator]", "Width of the sidebar", 40, 0);
    window.drag("[role=separator]", "Height of the contexts", 0, 50);
    window.drag("[role=separator]", "Height of the dock", 0, 30);
    window.run("all('[aria-label=\"Height of the dock\"]')[0].focus()");
    window.press(&[DOWN]);
    let after = [before[0] + 40, before[1] + 50, before[2] + 60, before[3] - 54];
    wait_equal(|| sizes(&window), after);

    let window = restart(window, &home, &format!("\"dock\":{}", after[3]));
    open_both(&window);
    assert_eq!(sizes(&window), after);
}

#[test]
fn the_pane_and_the_dock_maximise() {
    let cluster = Cluster::start();
    let (_kubelet, _home, window) = with_logs(&cluster);
    window.press(&["d"]);
    window.press(&["l"]);
    window.sees(LINES, "db is up");
    let whole = size(&window, "main");
    let pane = size(&window, ".pane");
    let dock = size(&window, DOCK);
    window.press(&["f"]);
    wait_equal(|| size(&window, ".pane").0, whole.0);
    window.press(&[ESCAPE]);
    wait_equal(|| size(&window, ".pane"), pane);
    window.click("button", "Maximise the dock");
    wait_equal(|| size(&window, DOCK), whole);
    window.click("nav .kind", "Nodes");
    wait_equal(|| size(&window, DOCK), dock);
}

#[test]
fn the_zoom_steps_and_is_remembered() {
    let cluster = Cluster::start();
    let (home, window) = on_cluster(&cluster, &[]);
    let width = |window: &Window| window.run("return innerWidth");
    for key in ["+", "=", "=", "-"] {
        window.press(&[CONTROL, key]);
    }
    wait_equal(|| width(&window), 1024);
    let window = restart(window, &home, "\"zoom\":1.25");
    wait_equal(|| width(&window), 1024);
    window.press(&[CONTROL, "0"]);
    wait_equal(|| width(&window), 1280);
}
