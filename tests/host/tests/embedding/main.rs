//! The plugin and its panel inside another app, in the real window.

mod elements;
mod events;
mod package;
mod permissions;

use kubetend_testkit::{workloads::*, *};

/// `scripts/check-shipping` points this at a copy that was built outside the repository.
fn host() -> String {
    std::env::var("KUBETEND_HOST").unwrap_or(env!("CARGO_BIN_EXE_kubetend-host").into())
}

/// Opens the host `with-sets`, whose page starts nothing by itself.
fn open_with_sets(home: &Home, args: &[&str]) -> Window {
    let window = Window::open(env!("CARGO_BIN_EXE_with-sets"), home, args);
    wait_until("the page's modules", || window.run("return !!window.begin") == true);
    window
}

/// Opens a page in another window, and returns what it reports.
fn probe(window: &Window, label: &str, page: &str) -> Json {
    window.run(&format!(
        "const {{ invoke, transformCallback }} = window.__TAURI_INTERNALS__;
        return new Promise(async (done) => {{
            await invoke('plugin:event|listen', {{ event: 'probed', target: {{ kind: 'Any' }}, handler: transformCallback((event) => done(event.payload)) }});
            await invoke('plugin:webview|create_webview_window', {{ options: {{ label: '{label}', url: '{page}' }} }});
        }});"
    ))
}

#[test]
fn a_plain_page_does_the_main_job_and_sees_only_what_it_may_use() {
    let cluster = Cluster::start();
    let home = Home::default();
    home.write_config(&[cluster.context("a"), cluster.context("b")]);
    let window = Window::open(host(), &home, &[]);
    window.sees("#pods", "live");
    home.kubectl("run web --image=app");
    window.sees("#pods", "live default/web");
    window.sees(".context-row", "1 watcher");
    assert_eq!(
        window.texts("button"),
        ["Contexts", "Sources", "Watchers", "Timeline", "Test connection", "Stop 1 watcher"]
    );
    assert_eq!(window.run("return getComputedStyle(all('[role=tab]')[0]).borderBottomColor"), "rgb(139, 92, 246)");
    window.check_screen("host");
    let of_files = ["edit", "add_source", "export_context", "set_mark", "set_alias", "save_logs"];
    let of_clusters = ["reveal_secret", "open_terminal", "add_debug_container", "copy_from_pod", "start_forward"];
    for command in of_files.into_iter().chain(of_clusters) {
        let refusal = window.invoke(command, json!({})).unwrap_err();
        assert!(refusal.as_str().unwrap().contains("not allowed"), "{refusal}");
    }
    window.click("[role=tab]", "Watchers");
    window.sees(".watcher", "pods Live main");
    home.kubectl("config delete-context a");
    wait_equal(|| (window.texts("#pods"), cluster.watches("pods")), (vec!["stopped".to_owned()], 0));
    window.sees("h2", "Nothing is being watched");
}

#[test]
fn the_attribute_page_turns_to_that_page_with_problems_in_sight() {
    let home = Home::default();
    let server = ScriptedServer::pods(|exchange| exchange.quiet_watch());
    home.write_config(&[("a", server.entry(), json!({}))]);
    home.kubectl("config set-context b --cluster=gone");
    let more = (0..30).map(|number| home.path(&format!("absent-{number}")));
    let files = std::env::join_paths([home.config()].into_iter().chain(more)).unwrap();
    let launcher = home.write_script("host", &format!("KUBECONFIG='{}' exec '{}'", files.display(), host()));
    let window = Window::open(launcher, &home, &[]);
    let turn = |page: &str, expected: &str| {
        window.run(&format!("document.querySelector('kubetend-panel').setAttribute('page', '{page}')"));
        wait_equal(|| window.texts("[role=tab][aria-selected=true]"), [expected]);
    };
    turn("sources", "Sources");
    window.sees(".problems", "cluster \"gone\" is not defined");
    let bottom = |css: &str| window.run(&format!("return all('{css}')[0].getBoundingClientRect().bottom")).as_f64();
    assert!(bottom(".problems") < bottom("kubetend-panel"));
    window.click("[role=tab]", "Watchers");
    turn("sources", "Sources");
    turn("timeline", "Timeline");
    // This window may not list the backups.
    turn("backups", "Contexts");
}

#[test]
fn a_window_needs_the_permission_and_takes_its_subscriptions_along() {
    let cluster = Cluster::start();
    let home = Home::default();
    cluster.api.create(bare_pod("shop", "web"));
    home.write_config(&[cluster.context("a")]);
    let window = Window::open(host(), &home, &[]);
    let probe = |label| probe(&window, label, "probe.html");
    let subscribers = || {
        window
            .watchers()
            .iter()
            .find(|watcher| watcher["resource"] == "services")
            .map(|watcher| watcher["subscriberNames"].clone())
    };
    assert_eq!((probe("guest"), subscribers()), ("notPermitted notPermitted".into(), None));
    assert_eq!((probe("trusted"), subscribers()), ("ok ok".into(), Some(json!(["trusted"]))));
    window.run("await window.__TAURI_INTERNALS__.invoke('plugin:window|destroy', { label: 'trusted' })");
    wait_equal(subscribers, Some(json!([])));
}

#[test]
fn shells_and_forwards_keep_to_their_scopes_and_only_the_forward_outlives_its_window() {
    let cluster = Cluster::start();
    let home = Home::default();
    let _kubelet = Kubelet::start(&cluster.api);
    let mut web = pod("shop", "web", 0, Health::Running);
    web["metadata"]["name"] = "web".into();
    cluster.api.create(web);
    home.write_config(&[cluster.context("a"), cluster.context("b")]);
    let window = Window::open(host(), &home, &[]);
    assert_eq!(probe(&window, "misspelt", "scoped.html"), ["notPermitted"; 5].join(" "));
    assert_eq!(probe(&window, "scoped", "scoped.html"), "ok notPermitted notPermitted ok notPermitted");
    wait_equal(|| cluster.open_streams(), 2);
    window.run("await window.__TAURI_INTERNALS__.invoke('plugin:window|destroy', { label: 'scoped' })");
    let kinds = || window.run("return (await call('list_connections')).map(({ kind }) => kind).sort()");
    wait_equal(|| (cluster.open_streams(), kinds()), (1, json!(["forward", "watch"])));
}

#[test]
fn no_change_leaves_a_window_that_lacks_the_permission_or_the_scope() {
    let cluster = Cluster::audited();
    let home = Home::default();
    home.write_config(&["a", "b"].map(|name| (name, cluster.entry(), json!({ "token": SECOND_TOKEN }))));
    let window = Window::open(host(), &home, &[]);
    assert_eq!(probe(&window, "trusted", "changer.html"), ["notPermitted"; 7].join(" "));
    assert_eq!(probe(&window, "changer", "changer.html"), format!("ok {}", ["notPermitted"; 6].join(" ")));
    let sent = || {
        cluster
            .audit()
            .writes
            .iter()
            .filter(|it| it.user == "second")
            .map(|it| format!("{}/{}", it.namespace, it.resource))
            .collect::<Vec<_>>()
    };
    wait_equal(sent, ["shop/configmaps"; 2]);
}

#[test]
fn a_dead_page_loses_its_subscriptions() {
    let cluster = Cluster::start();
    let home = Home::default();
    home.write_config(&[cluster.context("a")]);
    let window = Window::open(env!("CARGO_BIN_EXE_with-task"), &home, &[]);
    window.sees("#pods", "live");
    let renderer = children(window.pid).into_iter().find(|(_, name)| name.starts_with("WebKitWebProc")).unwrap();
    signal(renderer.0, "KILL");
    wait_until("no watch", || cluster.open_watches().is_empty());
    assert!(is_running(window.pid), "the lease must have ended it, not an exit");
}

#[test]
fn a_hosts_task_is_in_the_panel_and_stops_there() {
    let cluster = Cluster::start();
    let home = Home::default();
    home.write_config(&[cluster.context("a")]);
    let window = Window::open(env!("CARGO_BIN_EXE_with-task"), &home, &[]);
    window.click("[role=tab]", "Watchers");
    window.sees(".task", "nightly sync Running");
    window.sees(".watcher", "pods Live");
    window.check_screen("host-task");
    let kinds = || {
        window.run("return (await call('list_connections')).map(({ kind, context, state }) => [kind, context, state])")
    };
    assert_eq!(kinds(), json!([["task", "a", "live"], ["watch", "a", "live"]]));
    window.click("button", "Stop nightly sync of a");
    wait_equal(|| (window.texts(".task").len(), kinds()), (0, json!([["watch", "a", "live"]])));
}

#[test]
fn the_guide_shows_this_apps_code() {
    let guide = include_str!("../../../../docs/embedding.md");
    for code in [
        include_str!("../../src/main.rs"),
        include_str!("../../capabilities/main.json"),
        include_str!("../../ui/index.html"),
        include_str!("../../ui/main.js"),
        include_str!("../../ui/elements.js"),
        include_str!("../../ui/mocked.js"),
    ] {
        assert!(guide.contains(code), "docs/embedding.md lacks:\n{code}");
    }
}
