//! Logs in the pane and in the dock.

use kubetend_testkit::{keys::*, workloads::*, *};

use crate::{details::*, *};

/// Whether the line with this text lies within the log's visible part.
fn is_in_sight(window: &Window, text: &str) -> bool {
    let script = format!(
        "const [line, log] = [all('.line').find((it) => words(it).includes({text:?})), all('[role=log]')[0]].map((it) => it?.getBoundingClientRect());
        return !!line && line.top >= log.top && line.bottom <= log.bottom"
    );
    window.run(&script) == true
}

/// The pane on the log of `app`, in a pod that also has a `proxy` with an earlier run.
fn on_a_pods_log(cluster: &Cluster) -> (Kubelet, Home, Window) {
    let kubelet = Kubelet::start(&cluster.api);
    let mut pod = bare_pod("shop", "web");
    pod["spec"]["containers"].as_array_mut().unwrap().push(json!({ "name": "proxy", "image": "proxy" }));
    cluster.api.create(pod);
    for number in 0..300 {
        kubelet.print("shop/web/app", &format!("\x1b[32mrequest\x1b[0m {number}"));
    }
    kubelet.print("shop/web/proxy", "proxy is up");
    kubelet.print("shop/web/proxy/previous", "proxy crashed");
    let (home, window) = on_cluster(cluster, &[]);
    window.click(ROWS, "web");
    window.click("[role=tab]", "Logs");
    window.sees(".line", "request 299");
    (kubelet, home, window)
}

#[test]
fn the_pane_switches_between_containers_and_their_earlier_runs() {
    let cluster = Cluster::start();
    let (kubelet, _home, window) = on_a_pods_log(&cluster);
    window.fill("aside [aria-label=Container]", "proxy");
    wait_equal(|| window.texts(".line"), ["proxy is up"]);
    window.click("label", "Previous");
    wait_equal(|| (window.texts(".line"), kubelet.streams()), (vec!["proxy crashed".to_owned()], 0));
    window.sees("aside .tools", "Ended");
    window.click("label", "Previous");
    window.fill("aside [aria-label=Container]", "app");
    kubelet.print("shop/web/app", "followed again");
    window.sees(".line", "followed again");
}

#[test]
fn what_is_selected_in_a_log_is_copied_by_the_key_and_by_the_menu() {
    let cluster = Cluster::start();
    let (_kubelet, _home, window) = on_a_pods_log(&cluster);
    window.drag_onto(".line", "request 297", "request 299");
    window.press(&[CONTROL, "c"]);
    assert!(window.clipboard().contains("request 298"));
    window.drag_onto(".line", "request 294", "request 296");
    window.right_click(".line", "request 295");
    window.click("[role=menu][aria-label=Text] [role=menuitem]", "Copy");
    assert!(window.clipboard().contains("request 295"));
}

#[test]
fn a_pods_log_follows_is_searched_and_stays_with_save_when_the_pod_is_deleted() {
    let cluster = Cluster::start();
    let (kubelet, home, window) = on_a_pods_log(&cluster);

    kubelet.print("shop/web/app", MARKUP);
    window.sees(".line", MARKUP);
    assert_no_markup(&window);
    window.fill("aside input[type=search]", "REQUEST 150 !149");
    window.fill("[aria-label='Lines around a match']", "2");
    wait_equal(|| window.texts(".line"), [147, 148, 150, 151, 152].map(|number| format!("request {number}")));
    kubelet.print("shop/web/app", &format!("{} needle", "x".repeat(9000)));
    window.fill("aside input[type=search]", "needle");
    window.sees(".line mark", "needle");
    assert_eq!(window.run("return all('.line mark')[0].offsetLeft < 600"), true);
    window.fill("aside input[type=search]", "");

    cluster.api.delete("/api/v1/namespaces/shop/pods/web");
    window.sees("aside .banner", "The pod web was deleted");
    wait_until("the last line", || is_in_sight(&window, "the pod was deleted"));
    window.check_screen("log-gone");
    window.click("button", "Save");
    window.sees(".notice", "Saved 302 lines");
    assert!(home.read("web-app.log").starts_with("request 0\n"));
}

#[test]
fn scrolling_back_holds_the_lines_still_and_the_end_follows_again_also_with_wrap() {
    let cluster = Cluster::start();
    let kubelet = Kubelet::start(&cluster.api);
    cluster.api.create(bare_pod("shop", "web"));
    let print =
        |number: usize| kubelet.print("shop/web/app", &format!("line {number}. {}", "word ".repeat(number % 4 * 30)));
    for number in 0..500 {
        print(number);
    }
    let (_home, window) = on_cluster(&cluster, &[]);
    window.sees(ROWS, "web");
    window.press(&["l"]);
    for last in [500, 501] {
        wait_until("the end", || is_in_sight(&window, &format!("line {}.", last - 1)));
        // A log that follows scrolls itself while it settles, as it does after a change of Wrap.
        wait_until("the place", || {
            window.run("all('[role=log]')[0].scrollTop = 1800");
            is_in_sight(&window, "line 100.")
        });
        print(last);
        window.sees(".amount", &format!("{} lines", last + 1));
        assert!(is_in_sight(&window, "line 100."));
        window.run("all('[role=log]')[0].scrollTop = 1e6");
        wait_until("the end", || is_in_sight(&window, &format!("line {last}.")));
        window.click("label", "Wrap");
    }
}

#[test]
fn a_workload_a_selector_and_selected_rows_are_each_one_log_across_the_ticked_contexts() {
    let cluster = Cluster::start();
    let kubelet = Kubelet::start(&cluster.api);
    let spec = json!({ "selector": { "matchLabels": { "app": "web" } }, "template": pod_template("web") });
    cluster.api.create(json!({ "apiVersion": "apps/v1", "kind": "Deployment", "metadata": { "name": "web", "namespace": "shop" }, "spec": spec }));
    for (number, (app, line)) in [
        ("web", "level=warn slow"),
        ("web", r#"{"id":9007199254740993,"msg":"paid","level":"error"}"#),
        ("db", "ready"),
    ]
    .into_iter()
    .enumerate()
    {
        cluster.api.create(pod("shop", app, number, Health::Running));
        kubelet.print(&format!("shop/{}/app", pod_name(app, number)), line);
    }
    let (_home, window) = on_cluster(&cluster, &[]);
    window.sees(ROWS, "db");
    window.press(&[CONTROL, "a"]);
    window.press(&["l"]);
    wait_equal(
        || window.texts(LINES),
        ["web-n26ns level=warn slow", "web-2r24c error paid id=9007199254740993", "db-fkwhv ready"],
    );
    assert_eq!(window.run("return new Set(all('.prefix').map((it) => getComputedStyle(it).color)).size"), 3);
    assert_eq!((window.texts(".level-warning").len(), window.texts(".level-error").len()), (1, 1));
    window.click("button", "Close the log");

    window.tick("staging");
    command(&window, "deploy", "Deployments");
    window.sees(ROWS, "web");
    window.press(&[CONTROL, SHIFT, "L"]);
    window.sees(".amount", "4 containers · 4 lines");
    window.sees(LINES, "staging web-n26ns level=warn slow");
    window.click("label", "Timestamps");
    window.check_screen("merged");
    window.click("button", "Close the log");
    window.press(&[CONTROL, "l"]);
    window.fill("dialog input", "app=db");
    window.press(&[ENTER]);
    window.sees(".amount", "2 containers · 2 lines");
    wait_equal(|| cluster.open_streams(), 2);
}

#[test]
fn a_log_follows_through_a_change_of_size() {
    let cluster = Cluster::start();
    let kubelet = Kubelet::start(&cluster.api);
    cluster.api.create(bare_pod("shop", "web"));
    for number in 0..300 {
        kubelet.print("shop/web/app", &format!("line {number}. {}", "wide ".repeat(80)));
    }
    let (_home, window) = on_cluster(&cluster, &[]);
    window.sees(ROWS, "web");
    window.press(&["l"]);
    for number in 300..303 {
        wait_until("the end", || is_in_sight(&window, &format!("line {}.", number - 1)));
        window.press(&["f"]);
        window.run("for (const _ of 'abc') await new Promise(requestAnimationFrame)");
        kubelet.print("shop/web/app", &format!("line {number}."));
    }
    wait_until("the end", || is_in_sight(&window, "line 302."));
}

#[test]
fn a_bad_selector_stays_in_its_dialog() {
    let cluster = Cluster::start();
    cluster.api.create(bare_pod("shop", "web"));
    let (_home, window) = on_cluster(&cluster, &[]);
    window.sees(ROWS, "web");
    window.press(&[CONTROL, "l"]);
    window.type_text("app in (x");
    window.press(&[ENTER]);
    window.sees("dialog [role=alert]", "app in (x");
}

#[test]
fn a_merged_log_keeps_a_deleted_pods_lines_finds_a_pod_by_name_and_ends_a_long_progress_bar() {
    let cluster = Cluster::start();
    let kubelet = Kubelet::start(&cluster.api);
    cluster.api.create(deployment("shop", "web", 2));
    let progress: String = (0..=20_000).map(|step| format!("\r{step} of 20000")).collect();
    for (number, line) in ["last words", &progress].into_iter().enumerate() {
        cluster.api.create(pod("shop", "web", number, Health::Running));
        kubelet.print(&format!("shop/{}/app", pod_name("web", number)), line);
    }
    let (_home, window) = on_cluster(&cluster, &["-A", "deploy"]);
    window.click(ROWS, "web");
    window.click("aside button", "Logs");
    wait_equal(|| window.texts(LINES), ["web-n26ns last words", "web-2r24c 20000 of 20000"]);
    cluster.api.delete(&format!("/api/v1/namespaces/shop/pods/{}", pod_name("web", 0)));
    window.sees(LINES, "the pod was deleted");

    window.click("label", "Previous");
    wait_equal(|| window.texts(LINES), [""; 0]);
    window.click("label", "Previous");
    window.fill("[aria-label='Search the log']", "web-n26ns");
    wait_equal(|| window.texts(LINES), ["web-n26ns last words", "web-n26ns — the pod was deleted —"]);
}

#[test]
fn json_lines_are_shown_as_columns_and_filtered_by_a_field_and_by_the_time_range() {
    let cluster = Cluster::start();
    let (kubelet, _home, window) = on_a_pods_log(&cluster);
    for (status, path) in [(50, "/a"), (500, "/cart"), (50, "/checkout")] {
        kubelet.print("shop/web/app", &json!({ "status": status, "path": path, "agent": "curl" }).to_string());
    }
    window.click("aside label", "Columns");
    window.click("[aria-label=Columns] label", "status");
    window.click("[aria-label=Columns] label", "path");
    wait_equal(|| window.texts(".cell"), ["/a", "50", "/cart", "500", "/checkout", "50"]);
    window.click(".cell", "50");
    wait_equal(|| window.texts(".cell"), ["/a", "50", "/checkout", "50"]);
    window.check_screen("log-columns");

    command(&window, "Time range", "Time range…");
    window.fill("dialog label:first-child input", "2001-01-01 00:00 UTC");
    window.fill("dialog label:last-child input", "2001-01-02 00:00 UTC");
    window.click("dialog button", "Show this range");
    window.sees("aside p", "No line matches");
    window.click("aside [role=tab]", "History");
    window.click("aside button", "Clear the range");
}
