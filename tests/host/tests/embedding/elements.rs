//! The table, the log, the terminal and the picker in a plain page, and the mock behind them.

use kubetend_testkit::{keys::*, workloads::*, *};

const ROWS: &str = "[role=grid] .row";
const SCREEN: &str = ".xterm-rows";
const WITH_SHELLS: &str = env!("CARGO_BIN_EXE_with-shells");

/// Opens a page of the host with nothing running, and notes the events that it gets.
fn open(program: &str, home: &Home, page: &str) -> Window {
    let window = Window::open(program, home, &[]);
    window.sees("#pods", "");
    window.visit(page);
    window.run(
        "await call('stop_all');
        for (const context of (await call('list_contexts')).stopped) await call('resume_context', { context });
        window.heard = {};
        for (const name of ['change', 'select', 'open', 'status', 'exit', 'layout', 'login', 'menu'])
            addEventListener('kubetend-' + name, ({ target, detail }) => (heard[target.localName.slice(9) + ' ' + name] = detail));",
    );
    window
}

#[track_caller]
fn hears(window: &Window, event: &str, expected: Json) {
    wait_equal(|| window.run(&format!("return heard['{event}']")), expected);
}

#[track_caller]
fn reports(window: &Window, element: &str, states: &[&str]) {
    wait_equal(
        || window.run(&format!("return heard['{element} status']?.map((it) => it.status.state)")),
        json!(states),
    );
}

fn with_a_pod(cluster: &Cluster) -> (Kubelet, Home) {
    let kubelet = Kubelet::start(&cluster.api);
    let home = Home::default();
    let mut web = pod("shop", "web", 0, Health::Running);
    web["metadata"]["name"] = "web".into();
    web["spec"]["containers"].as_array_mut().unwrap().push(json!({ "name": "proxy", "image": "proxy" }));
    cluster.api.create(web);
    kubelet.print("shop/web/app", "listening on 8080");
    home.write_config(&[cluster.context("a"), ("b", cluster.entry(), json!({ "token": SECOND_TOKEN }))]);
    (kubelet, home)
}

fn set(window: &Window, element: &str, name: &str, value: &str) {
    window.run(&format!("document.querySelector('kubetend-{element}').setAttribute('{name}', {})", json!(value)));
}

fn open_the_pod(window: &Window, context: &str) {
    window.click("[role=option]", context);
    window.click(ROWS, "web");
}

#[test]
fn the_four_elements_lead_from_a_context_to_a_shell_and_stop_with_it() {
    let cluster = Cluster::start();
    let (_kubelet, home) = with_a_pod(&cluster);
    let window = open(WITH_SHELLS, &home, "elements.html");
    open_the_pod(&window, "b");
    let row = json!({ "context": "b", "namespace": "shop", "name": "web" });
    hears(&window, "context-picker change", json!(["b"]));
    hears(&window, "table select", json!([row]));
    hears(&window, "table open", row);
    window.sees("[role=log] .line", "listening on 8080");
    window.sees(SCREEN, "/app$");
    window.click(".xterm-screen", "");
    window.type_text("ls");
    window.press(&[ENTER]);
    window.sees(SCREEN, "app.toml");
    ["table", "log", "terminal"].iter().for_each(|element| reports(&window, element, &["live"]));
    assert_eq!(window.run(&format!("return getComputedStyle(all('{SCREEN}')[0]).fontSize")), "12px");
    assert_eq!(cluster.open_streams(), 2);
    window.check_screen("elements");

    home.kubectl("config delete-context b");
    hears(&window, "context-picker change", json!([]));
    wait_equal(|| (cluster.open_streams(), cluster.watches("pods"), window.texts(ROWS).len()), (0, 0, 0));
    wait_equal(|| window.texts(".banner strong"), ["b was removed from the kubeconfig"; 2]);
    window.sees(".empty", "No context is chosen");
    window.check_screen("elements-removed");
}

#[test]
fn a_table_follows_its_attributes_and_a_rename() {
    let cluster = Cluster::start();
    let (_kubelet, home) = with_a_pod(&cluster);
    cluster.api.create(bare_pod("default", "other"));
    let window = open(WITH_SHELLS, &home, "elements.html");
    let rows = |amount| wait_equal(|| window.texts(ROWS).len(), amount);
    window.run("document.querySelector('kubetend-table').contexts = ['a', 'b']");
    rows(4);
    set(&window, "table", "filter", "other");
    rows(2);
    home.kubectl("config rename-context b lab");
    window.sees(ROWS, "lab default other");
    reports(&window, "table", &["live", "live"]);
    set(&window, "table", "filter", "");
    rows(4);
    window.run("document.querySelector('kubetend-table').contexts = ['lab']");
    set(&window, "table", "namespace", "shop");
    rows(1);
    set(&window, "table", "selector", "a in (");
    window.sees(".banner", "This query cannot be used");
    set(&window, "table", "selector", "");
    set(&window, "table", "namespace", "*");
    set(&window, "table", "resource", "ns");
    wait_equal(|| window.texts("[role=columnheader]"), ["Name", "Status", "Age"]);
}

#[test]
fn a_listing_and_a_layout_outlast_their_table() {
    let cluster = Cluster::start();
    let (_kubelet, home) = with_a_pod(&cluster);
    cluster.api.create(bare_pod("shop", "api"));
    let window = open(WITH_SHELLS, &home, "elements.html");
    window.run(
        "const { Listing, textOf } = await import(location.origin + '/kubetend/table.js');
        const listing = new Listing({ contexts: ['a'], resource: 'pods', namespaced: true, namespaces: ['shop'] });
        Object.assign(window, { textOf, table: document.querySelector('kubetend-table') }).table.listing = listing;",
    );
    for _ in 0..2 {
        window.click("[role=columnheader] button", "Name");
    }
    window.drag_onto("[role=columnheader] button", "Ready", "Name");
    window.sees("[role=columnheader]:first-child", "Ready");
    window.right_click(ROWS, "api");
    assert_eq!(window.run("return [heard['table menu'].row.name, table.row.name]"), json!(["api", "api"]));

    window.run(
        "const next = document.createElement('kubetend-table');
        next.innerHTML = '<p slot=empty>None of ours</p>';
        table.replaceWith(Object.assign(next, { listing: table.listing, layout: heard['table layout'] }));
        (table = next).focus();",
    );
    wait_equal(|| window.texts(&format!("{ROWS} > :nth-child(2)")), ["web", "api"]);
    assert_eq!(window.run("return active().role"), "grid");
    let selected = "table.selectAll();
        return (await table.rows([...table.listing.marked.values()])).map((row) => textOf(row, table.columns[1])).sort()";
    wait_equal(|| window.run(selected), json!(["api", "web"]));
    window.run("table.listing.filter = 'no such'");
    window.sees("[slot=empty]", "None of ours");
}

#[test]
fn a_page_can_refuse_a_choice_of_the_picker() {
    let home = Home::default();
    home.write_config(&["a", "b"].map(|name| (name, json!({ "server": "https://127.0.0.1:1" }), json!({}))));
    let window = open(WITH_SHELLS, &home, "elements.html");
    window.run("addEventListener('kubetend-choose', (event) => event.detail.context == 'a' && event.preventDefault())");
    window.tick("a");
    window.tick("b");
    hears(&window, "context-picker change", json!(["b"]));
    assert_eq!(window.texts("[role=option]:has(.checked)"), ["b"]);
}

#[test]
fn a_log_and_a_terminal_go_to_another_container_of_the_renamed_context() {
    let cluster = Cluster::start();
    let (kubelet, home) = with_a_pod(&cluster);
    kubelet.print("shop/web/proxy", "proxy is up");
    let window = open(WITH_SHELLS, &home, "elements.html");
    open_the_pod(&window, "b");
    window.sees(SCREEN, "/app$");
    window.sees("[role=log] .line", "listening on 8080");
    home.kubectl("config rename-context b lab");
    window.sees(".banner", "Its context was renamed to lab");
    for element in ["log", "terminal"] {
        window.fill(&format!("kubetend-{element} [aria-label=Container]"), "proxy");
    }
    window.sees("[role=log] .line", "proxy is up");
    reports(&window, "terminal", &["live"]);
    let request = "const { context, container } = document.querySelector('kubetend-terminal').request; return [context, container]";
    assert_eq!(window.run(request), json!(["lab", "proxy"]));
}

#[test]
fn a_table_asks_for_a_login_that_its_page_offers_and_a_terminal_runs_it() {
    let cluster = Cluster::start();
    let home = Home::default();
    cluster.api.create(bare_pod("shop", "web"));
    home.write_config(&[("a", cluster.entry(), home.password_login("Always"))]);
    let window = open(WITH_SHELLS, &home, "elements.html");
    window.click("[role=option]", "a");
    window.sees(".banner", "a needs you to log in");
    assert_eq!(window.texts(".banner button").len(), 0);
    set(&window, "table", "offers", "login");
    window.click("button", "Log in on a terminal");
    hears(&window, "table login", json!("a"));
    set(&window, "terminal", "login", "");
    set(&window, "terminal", "context", "a");
    window.sees(SCREEN, "Password:");
    window.run("document.querySelector('kubetend-terminal').focus()");
    window.type_text("sesame");
    window.press(&[ENTER]);
    hears(&window, "terminal exit", json!({ "exitCode": 0 }));
    window.sees(ROWS, "web");
    window.check_screen("elements-login");
}

#[test]
fn a_table_says_what_a_role_forbids_and_stays_stopped_until_resume() {
    let cluster = Cluster::start();
    let home = Home::default();
    cluster.api.create(bare_pod("shop", "web"));
    home.write_config(&[("dev", cluster.entry(), json!({ "token": DEVELOPER_TOKEN }))]);
    let window = open(WITH_SHELLS, &home, "elements.html");
    set(&window, "table", "context", "dev");
    window.sees(".banner", "You may not list pods in dev");
    window.check_screen("elements-forbidden");
    set(&window, "table", "namespace", "shop");
    window.sees(ROWS, "web");
    window.invoke("stop_all", json!({})).unwrap();
    window.sees(".banner", "You stopped this view of dev");
    wait_equal(|| (window.texts(ROWS).len(), cluster.watches("pods")), (0, 0));
    window.click("button", "Resume");
    window.sees(ROWS, "web");
}

#[test]
fn an_element_that_leaves_the_page_hangs_up_and_one_that_is_moved_does_not() {
    let cluster = Cluster::start();
    let (_kubelet, home) = with_a_pod(&cluster);
    let window = open(WITH_SHELLS, &home, "elements.html");
    open_the_pod(&window, "a");
    window.sees(SCREEN, "/app$");
    let terminals = || {
        window.run("return (await call('list_connections')).filter((it) => it.kind == 'terminal').map((it) => it.id)")
    };
    let before = terminals();
    window.run("document.body.append(document.querySelector('kubetend-terminal')); document.querySelector('kubetend-log').remove()");
    wait_equal(|| (cluster.open_streams(), terminals()), (1, before));
    window.click(".xterm-screen", "");
    window.type_text("exit 3");
    window.press(&[ENTER]);
    hears(&window, "terminal exit", json!({ "exitCode": 3 }));
    window.click("button", "Reconnect");
    wait_equal(|| cluster.open_streams(), 1);
    window.run("const it = document.querySelector('kubetend-terminal'); it.remove(); await Promise.race([it.reconnect(), new Promise(requestAnimationFrame)])");
    wait_equal(|| (cluster.open_streams(), terminals()), (0, json!([])));
}

#[test]
fn f6_and_then_tab_leave_a_terminal() {
    let window = open(WITH_SHELLS, &Home::default(), "mocked.html");
    open_the_pod(&window, "staging");
    window.sees(SCREEN, "$");
    window.run("document.body.append(document.createElement('input'))");
    window.click(".xterm-screen", "");
    window.sees(".hint", "F6 leaves it");
    window.press(&[F6]);
    window.press(&[TAB]);
    wait_equal(|| window.run("return document.activeElement.localName"), "input");
}

#[test]
fn a_log_takes_all_namespaces_and_says_what_is_wrong_with_it() {
    let cluster = Cluster::start();
    let (_kubelet, home) = with_a_pod(&cluster);
    let window = open(WITH_SHELLS, &home, "elements.html");
    window.run("addEventListener('error', ({ message }) => (heard.error = message))");
    for (name, value) in [("context", "a"), ("target", "pod/web"), ("namespace", "*")] {
        set(&window, "log", name, value);
    }
    window.sees(".empty", "No namespace is chosen");
    set(&window, "log", "target", "");
    set(&window, "log", "selector", "app=web");
    window.sees("[role=log] .line", "listening on 8080");
    set(&window, "log", "selector", "a in (");
    window.sees(".state", "Failed");
    let error = "const { code, message } = heard['log status'][0].status.error ?? {}; return [code, !!message]";
    wait_equal(|| window.run(error), json!(["invalidArgument", true]));
    hears(&window, "error", Json::Null);
}

#[test]
fn a_terminal_in_a_window_without_the_permission_says_so() {
    let cluster = Cluster::start();
    let (_kubelet, home) = with_a_pod(&cluster);
    let window = open(&crate::host(), &home, "elements.html");
    open_the_pod(&window, "a");
    window.sees(".banner", "The terminal could not be opened");
    window.sees("[role=log] .line", "listening on 8080");
    assert_eq!(cluster.open_streams(), 1);
}

#[test]
fn each_element_is_loaded_alone() {
    let home = Home::default();
    home.write_config(&[("a", json!({ "server": "https://127.0.0.1:1" }), json!({}))]);
    let window = open(WITH_SHELLS, &home, "blank.html");
    let names = ["context-picker", "log", "panel", "table", "terminal"];
    for name in names {
        window.reload();
        let defined = window.run(&format!(
            "await import(location.origin + '/kubetend/{name}.js'); return {}.filter((name) => customElements.get('kubetend-' + name))",
            json!(names)
        ));
        assert_eq!(defined, json!([name]));
    }
}

#[test]
fn the_same_page_runs_on_the_mock_with_no_cluster() {
    let window = open(WITH_SHELLS, &Home::default(), "mocked.html");
    open_the_pod(&window, "staging");
    window.run("mock.log('staging', 'shop/web', 'listening on 8080')");
    window.sees("[role=log] .line", "listening on 8080");
    window.sees(SCREEN, "$");
    window.click(".xterm-screen", "");
    window.type_text("whoami");
    window.sees(SCREEN, "$ whoami");
    window.run("document.querySelector('kubetend-terminal').command = ['top', '-b']");
    let commands = "return mock.calls.filter((it) => it.command == 'open_terminal').map((it) => it.args.command)";
    wait_equal(|| window.run(commands), json!([null, ["top", "-b"]]));
    window.run("mock.put('staging', 'pods', { metadata: { namespace: 'shop', name: 'api' } }); mock.cut('staging')");
    window.sees(".row.stale", "shop api");
    window.sees(".banner", "The connection was lost");
    window.check_screen("elements-stale");
    window.run("mock.removeContext('staging')");
    hears(&window, "context-picker change", json!([]));
    assert_eq!(window.run("return await call('list_connections')"), json!([]));
}
