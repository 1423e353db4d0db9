//! The state that the window shows is the true one.

use kubetend_testkit::{workloads::running_pod, *};

use crate::*;

fn renderer(app: u32) -> Option<u32> {
    children(app)
        .into_iter()
        .find(|(pid, name)| name.starts_with("WebKitWebProc") && is_running(*pid))
        .map(|(pid, _)| pid)
}

#[test]
fn a_login_that_a_renewal_needs_is_on_screen_over_stale_rows_and_can_be_cancelled() {
    let cluster = Cluster::start();
    let home = Home::default();
    cluster.api.create(running_pod("shop", "web"));
    let front = Nginx::start(&cluster, "http2", "proxy_read_timeout 3s;");
    home.write_config(&[("sso", cluster.entry_at(&front.url()), home.short_lived_login())]);
    let window = open(&home, &[]);
    window.sees(ROWS, "web");
    home.write("wait", "");
    window.sees(".banner", "sso is waiting for login through plugin Enter ABCD");
    chips(&window, &["sso Waiting for login"]);
    window.sees("[role=row].stale", "web");
    window.press(&["w"]);
    window.sees(".note", "Waiting for login through plugin: Enter ABCD");
    window.check_screen("login");
    window.click(".banner button", "Cancel");
    chips(&window, &["sso Stopped"]);
    wait_until("the plugin to end", || {
        children(window.pid).iter().all(|(pid, name)| name != "plugin" || !is_running(*pid))
    });
}

#[test]
fn discovery_starts_no_login_and_one_for_a_context_out_of_view_is_on_screen() {
    let cluster = Cluster::start();
    let home = Home::default();
    home.write_config(&[("sso", cluster.entry(), home.short_lived_login()), cluster.context("other")]);
    let window = open(&home, &[]);
    chips(&window, &["sso Live"]);
    home.write("wait", "");
    let quietly = json!({ "context": "sso", "refresh": true, "background": true });
    wait_until("the expiry", || {
        window.invoke("list_kinds", quietly.clone()).is_err_and(|error| error["code"] == "loginNeeded")
    });
    // The palette asks for the kinds as the timer does.
    command(&window, "other", "other");
    chips(&window, &["other Live"]);
    assert_eq!(window.invoke("list_logins", json!({})), Ok(json!([])));

    window.run("void call('check_connection', { context: 'sso' }).catch(() => {})");
    window.press(&["m"]);
    window.sees(".banner", "sso is waiting for login through plugin Enter ABCD");
    window.check_screen("login-manager");
    window.click(".banner button", "Cancel");
    wait_equal(|| window.texts(".banner").len(), 0);
}

#[test]
fn a_stop_by_hand_holds_until_that_very_context_is_chosen() {
    let cluster = Cluster::start();
    let home = Home::default();
    cluster.api.create(running_pod("shop", "web"));
    let relay = Relay::start(Protocol::Plain, cluster.port);
    let prod = ("prod", cluster.entry_at(&relay.url("https")), json!({ "token": ADMIN_TOKEN }));
    home.write_config(&[prod, cluster.context("staging"), cluster.context("third")]);
    let window = open(&home, &[]);
    window.tick("staging");
    chips(&window, &["prod Live", "staging Live"]);
    window.press(&["w"]);
    window.click("button", "Stop all of prod");
    chips(&window, &["prod Stopped", "staging Live"]);
    window.press(&["w"]);

    window.tick("third");
    chips(&window, &["prod Stopped", "staging Live", "third Live"]);
    home.kubectl("config rename-context staging stage");
    chips(&window, &["prod Stopped", "stage Live", "third Live"]);
    command(&window, "ns", "Namespaces");
    window.sees(ROWS, "shop");
    window.press(&[keys::ALT, keys::LEFT]);
    window.sees(ROWS, "web");
    window.press(&["n"]);
    window.sees("dialog", "kube-system");
    window.press(&[keys::ESCAPE]);
    home.kubectl("config rename-context prod production");
    chips(&window, &["production Stopped", "stage Live", "third Live"]);
    wait_until("the view to be saved", || home.read(SETTINGS).contains("production"));
    window.run("window.isOldPage = true");
    window.press(&[keys::F5]);
    // The reload may cut a script short.
    wait_equal(|| window.try_run("return !!window.isOldPage", json!([])), Ok(json!(false)));
    chips(&window, &["production Stopped", "stage Live", "third Live"]);
    assert_eq!((relay.proxy_handshakes().len(), relay.open()), (1, 0));

    window.click("nav [role=option]", "production");
    chips(&window, &["production Live"]);
    window.invoke("stop_all", json!({})).unwrap();
    chips(&window, &["production Stopped"]);
    window.click("nav [role=option]", "production");
    chips(&window, &["production Live"]);
}

#[test]
fn after_a_sleep_the_view_is_right_and_a_stopped_context_stays_stopped() {
    let cluster = Cluster::start();
    let home = Home::default();
    cluster.api.create(running_pod("shop", "before"));
    let relay = Relay::start(Protocol::Plain, cluster.port);
    home.write_config(&[
        ("prod", cluster.entry_at(&relay.url("https")), json!({ "token": ADMIN_TOKEN })),
        cluster.context("staging"),
    ]);
    let window = open(&home, &[]);
    window.tick("staging");
    chips(&window, &["prod Live", "staging Live"]);
    window.invoke("stop_context", json!({ "context": "staging" })).unwrap();
    chips(&window, &["prod Live", "staging Stopped"]);

    // The page is frozen for longer than its lease, and the backend for part of that time.
    let page = renderer(window.pid).unwrap();
    signal(page, "STOP");
    relay.drop_server_side();
    cluster.api.delete("/api/v1/namespaces/shop/pods/before");
    cluster.api.create(running_pod("shop", "after"));
    put_to_sleep(window.pid);
    wait_until("the lease to lapse", || home.read(LOG).contains("a page stopped polling"));
    signal(page, "CONT");
    wait_equal(|| column(&window, 3), ["after"]);
    chips(&window, &["prod Live", "staging Stopped"]);
    assert_eq!((cluster.watches("pods"), &window.watchers()[0]["lastError"]), (1, &Json::Null));
}

#[test]
fn a_page_whose_process_is_killed_comes_back_and_says_so() {
    let cluster = Cluster::start();
    let home = Home::default();
    let screen = XDisplay::default();
    home.write_config(&[cluster.context("prod")]);
    // Without WebDriver, whose session would end with the page.
    let app = Process::spawn(screen.command(program(), &home).args(["--idle-period", "0"]));
    for deaths in 1..=2 {
        wait_until("the page", || home.read(LOG).matches("the page has started").count() == deaths);
        signal(renderer(app.0.id()).unwrap(), "KILL");
    }
    wait_equal(|| home.read(LOG).matches("the page has started notices=1").count(), 2);
    wait_equal(|| cluster.watches("pods"), 1);
}

#[test]
fn the_view_follows_a_rename_that_uncovers_its_old_name_and_is_told_of_another_server() {
    let cluster = Cluster::start();
    let other = ScriptedServer::start(|_| Ok(()));
    let home = Home::default();
    cluster.api.create(running_pod("shop", "web"));
    home.write_config(&[cluster.context("default")]);
    let hidden = json!({
        "clusters": [{ "name": "other", "cluster": other.entry() }],
        "contexts": [{ "name": "default", "context": { "cluster": "other" } }],
    });
    let files = [home.config(), home.write("second", hidden.to_string())]
        .map(|file| format!("--kubeconfig={}", file.display()));
    let window = open(&home, &[&files[0], &files[1]]);
    window.invoke("set_mark", json!({ "context": "default", "mark": { "colour": "purple" } })).unwrap();
    chips(&window, &["default Live"]);
    home.kubectl("config rename-context default shop");
    chips(&window, &["shop Live"]);
    window.sees(".notice", "default was renamed to shop, and this view has followed it");
    window.sees(ROWS, "web");
    window.check_screen("renamed");
    assert_eq!((window.texts("header [data-colour=purple]").len(), other.requests("").len()), (1, 0));

    let relay = Relay::start(Protocol::Plain, cluster.port);
    home.kubectl(&format!("config set-cluster default --server={}", relay.url("https")));
    window.sees(".notice", &format!("may be another cluster: {}", relay.url("https")));
}

#[test]
fn a_role_without_watch_gets_rows_and_details_marked_as_polled() {
    let cluster = Cluster::start();
    let home = Home::default();
    cluster.api.create(running_pod("shop", "web"));
    home.write_config(&[("audit", cluster.entry(), json!({ "token": LISTER_TOKEN }))]);
    let window = open(&home, &[]);
    chips(&window, &["audit Polled every 10s"]);
    window.click(ROWS, "web");
    window.sees("aside header", "Polled every 10s");
    window.sees("aside", "worker-1");
    window.press(&["w"]);
    window.sees(".watcher", "Polled every 10s");
    window.check_screen("polled");
}

#[test]
fn the_log_is_private_and_bounded() {
    let home = Home::default();
    home.write(LOG, "old line\n".repeat(300_000));
    home.write(&format!("{LOG}.1"), "older line\n");
    open(&home, &[]).quit();
    assert!(home.read(LOG).len() < 10_000 && home.read(LOG).contains("started"));
    assert!(home.read(&format!("{LOG}.1")).starts_with("old line"));
    assert_eq!(std::fs::read_dir(home.path(LOG).parent().unwrap()).unwrap().count(), 2);
    #[cfg(unix)]
    assert_eq!(mode(home.path(LOG)), 0o600);
}
