//! Exec plugins, as real programs against a real API server.

use std::{
    sync::atomic::{AtomicUsize, Ordering::SeqCst},
    time::Duration,
};

use kubetend_core::*;
use kubetend_testkit::{
    workloads::{ago, bare_pod},
    *,
};

use crate::app::*;

pub const V1: &str = "client.authentication.k8s.io/v1";

/// A plugin that counts its runs, runs `before`, and prints the file `answer`.
fn plugin(home: &Home, before: &str) -> Json {
    let script =
        home.write_script("plugin", &format!("cd \"$(dirname \"$0\")\"\necho run >> runs\n{before}\ncat answer"));
    json!({ "exec": { "apiVersion": V1, "command": script, "interactiveMode": "IfAvailable" } })
}

fn answer(home: &Home, status: Json) {
    home.write("answer", json!({ "apiVersion": V1, "kind": "ExecCredential", "status": status }).to_string());
}

fn runs(home: &Home) -> usize {
    home.read("runs").lines().count()
}

#[test]
fn one_run_serves_every_watcher_until_it_expires() {
    let cluster = Cluster::start();
    let home = Home::default();
    let user = plugin(&home, "cat > stdin; echo \"$KUBERNETES_EXEC_INFO\" > info");
    answer(&home, token(ADMIN_TOKEN));
    home.write_config(&[("a", cluster.entry(), user.clone()), ("b", cluster.entry(), user)]);
    let app = App::open(&home);
    assert_eq!((app.list_contexts().contexts[0].login, runs(&home)), (LoginMethod::Exec, 0));
    app.all_reach(&[app.start_many("a", 20), app.start_many("b", 5)].concat(), WatcherState::Live);
    assert_eq!((runs(&home), cluster.watches("pods"), home.read("stdin")), (1, 25, String::new()));
    assert_eq!(
        serde_json::from_str::<Json>(&home.read("info")).unwrap(),
        json!({ "apiVersion": V1, "kind": "ExecCredential", "spec": { "interactive": false } })
    );
    app.run(app.stop_all());
    app.live("a", "pods");
    assert_eq!(runs(&home), 1);

    let app = App::open(&home);
    answer(&home, json!({ "token": ADMIN_TOKEN, "expirationTimestamp": ago(-8) }));
    app.live("a", "pods");
    assert_eq!(runs(&home), 2);
    answer(&home, json!({ "token": ADMIN_TOKEN, "expirationTimestamp": ago(3600) }));
    wait_until("a run after the expiry", || app.run(app.list_namespaces("a")).is_ok() && runs(&home) == 3);
    for _ in 0..5 {
        app.run(app.list_namespaces("a")).unwrap();
    }
    assert_eq!(runs(&home), 3, "a credential that is born expired must not run the plugin for each request");
}

#[test]
fn v1beta1_certificates_and_cluster_info_work_as_in_kubectl() {
    let cluster = Cluster::start();
    let home = Home::default();
    let mut user = plugin(&home, "echo \"$KUBERNETES_EXEC_INFO\" > info; echo \"$1 $GREETING\" > given");
    let version = format!("{V1}beta1");
    user["exec"] = json!({ "apiVersion": version, "command": "./plugin", "args": ["a b;"], "env": [{ "name": "GREETING", "value": "hi" }], "provideClusterInfo": true });
    let pair = cluster.authority.client("from-plugin");
    let status = json!({ "clientCertificateData": pair.certificate, "clientKeyData": pair.key });
    home.write("answer", json!({ "apiVersion": version, "kind": "ExecCredential", "status": status }).to_string());
    let mut entry = cluster.entry();
    entry["extensions"] = json!([{ "name": "client.authentication.k8s.io/exec", "extension": { "audience": "x" } }]);
    home.write_config(&[("a", entry, user)]);
    let given = || (serde_json::from_str::<Json>(&home.read("info")).unwrap(), home.read("given"));
    assert!(
        home.kubectl_command().env("PATH", "/usr/bin:/bin").args(["get", "pods"]).output().unwrap().status.success()
    );
    let by_kubectl = given();
    home.write("info", "");
    App::open(&home).live("a", "pods");
    assert_eq!(given(), by_kubectl);
}

#[test]
fn a_failed_login_runs_again_only_on_retry_or_new_credentials() {
    let cluster = Cluster::start();
    let home = Home::default();
    home.write_config(&[("a", cluster.entry(), plugin(&home, r"printf '\033[1;31mSSO\033[0m session expired\n' >&2"))]);
    let app = App::open(&home);
    let ids = app.start_many("a", 20);
    let all_blocked = |code| {
        for id in &ids {
            let status = eventually(|| {
                Some(app.info(id).status)
                    .filter(|it| it.error.as_ref().is_some_and(|it| it.code == code))
                    .ok_or(format!("{:?}", app.info(id)))
            });
            assert!(status.error.unwrap().message.contains("SSO session expired"));
            assert!(code == ErrorCode::Unauthorized || status.next_retry_at.is_none());
        }
    };
    all_blocked(ErrorCode::LoginFailed);
    app.blocked(&app.start("a", "services"));
    app.run(app.list_kinds("a", true)).unwrap_err();
    assert_eq!(runs(&home), 1);

    answer(&home, token("refused"));
    app.restart_watcher(&ids[0]);
    all_blocked(ErrorCode::Unauthorized);
    assert_eq!(runs(&home), 2);

    answer(&home, token(ADMIN_TOKEN));
    home.write("config", home.read("config").replace("IfAvailable", "Never"));
    app.all_reach(&ids, WatcherState::Live);
    assert_eq!(runs(&home), 3);
}

#[test]
fn a_revoked_token_is_renewed_once() {
    let valid = std::sync::Arc::new(parking_lot::Mutex::new("Bearer first"));
    let known = valid.clone();
    let server = ScriptedServer::pods(move |exchange| {
        if exchange.header("authorization") == Some(*known.lock()) {
            one_pod(exchange)
        } else {
            exchange.json(401, &json!({}))
        }
    });
    let home = Home::default();
    let relay = Relay::start(Protocol::Plain, server.port());
    let mut entry = server.entry();
    entry["server"] = relay.url("https").into();
    home.write_config(&[("a", entry, plugin(&home, ""))]);
    answer(&home, token("first"));
    let app = App::open(&home);
    let ids = app.start_many("a", 10);
    app.all_reach(&ids, WatcherState::Live);

    *valid.lock() = "Bearer second";
    answer(&home, token("second"));
    relay.cut();
    for id in &ids {
        wait_equal(|| app.info(id).reconnects, 1);
    }
    assert_eq!(runs(&home), 2);

    *valid.lock() = "nothing";
    relay.cut();
    for id in &ids {
        assert_eq!(app.blocked(id).code, ErrorCode::Unauthorized);
    }
    assert_eq!(runs(&home), 3);
}

fn wait_for_expiry(app: &App) {
    wait_equal(
        || app.run(app.list_kinds_in_background("a", true)).err().map(|error| error.code),
        Some(ErrorCode::LoginNeeded),
    );
}

#[test]
fn a_renewal_that_needs_a_login_shows_it_and_is_not_live() {
    let cluster = Cluster::start();
    let home = Home::default();
    cluster.api.create(bare_pod("shop", "doomed"));
    let nginx = Nginx::start(&cluster, "http2", "proxy_read_timeout 3s;");
    home.write_config(&[("a", cluster.entry_at(&nginx.url()), home.short_lived_login())]);
    let app = App::open(&home);
    let id = app.live("a", "pods");
    home.write("wait", "");
    wait_equal(|| json!(app.info(&id).status.login), json!({ "command": "plugin", "output": "Enter ABCD" }));
    let status = app.info(&id).status;
    assert_eq!((status.state, status.stale_since.is_some(), status.error), (WatcherState::Starting, true, None));
    assert_eq!(json!(app.list_logins()), json!([{ "contexts": ["a"], "command": "plugin", "output": "Enter ABCD" }]));
    wait_equal(|| cluster.watches("pods"), 0);
    cluster.api.delete("/api/v1/namespaces/shop/pods/doomed");
    std::fs::remove_file(home.path("wait")).unwrap();
    app.reaches(&id, WatcherState::Live);
    wait_equal(|| app.keys(&id).len(), 0);
}

#[test]
fn neither_a_background_read_nor_an_idle_watcher_starts_a_login() {
    let cluster = Cluster::start();
    let home = Home::default();
    let relay = Relay::start(Protocol::Plain, cluster.port);
    home.write_config(&[("a", cluster.entry_at(&relay.url("https")), home.short_lived_login())]);
    let app = App::with(options(&home).idle_period(Duration::from_secs(600)));
    let subscribe = || app.subscribe(WatchRequest::new("a", "pods"), "test").unwrap();
    let id = subscribe().watcher_id();
    app.reaches(&id, WatcherState::Live);
    let before = runs(&home);
    wait_for_expiry(&app);
    relay.cut();
    wait_equal(|| app.info(&id).status.error.map(|error| error.code), Some(ErrorCode::LoginNeeded));
    assert_eq!((runs(&home), app.list_logins()), (before, vec![]));
    let _wanted = subscribe();
    app.reaches(&id, WatcherState::Live);
    assert!(runs(&home) > before);
}

#[test]
fn a_watcher_goes_on_trying_while_each_token_expires_during_discovery() {
    let home = Home::default();
    let rounds = AtomicUsize::new(0);
    let server = ScriptedServer::start(move |exchange| {
        if exchange.target == "/api" && rounds.fetch_add(1, SeqCst) < 3 {
            exchange.pause(Duration::from_millis(2100))?;
        }
        if exchange.discovery()? { Ok(()) } else { one_pod(exchange) }
    });
    home.write_config(&[("a", server.entry(), home.short_lived_login())]);
    let app = App::open(&home);
    let id = app.start("a", "pods");
    wait_equal(|| app.keys(&id).len(), 1);
}

#[test]
fn a_401_for_a_moment_needs_no_retry_and_no_further_login() {
    let cluster = Cluster::start();
    let home = Home::default();
    let nginx = Nginx::start(&cluster, "http2", "");
    let relay = Relay::start(Protocol::Plain, nginx.port);
    answer(&home, token(ADMIN_TOKEN));
    home.write_config(&[("a", cluster.entry_at(&relay.url("https")), plugin(&home, ""))]);
    let app = App::open(&home);
    let ids = app.start_many("a", 10);
    app.all_reach(&ids, WatcherState::Live);
    nginx.refuse(Some(401));
    relay.cut();
    for id in &ids {
        wait_equal(|| app.info(id).last_error.map(|error| error.code), Some(ErrorCode::Unauthorized));
    }
    nginx.refuse(None);
    app.all_reach(&ids, WatcherState::Live);
    assert_eq!((runs(&home), cluster.watches("pods")), (2, 10));
}

#[test]
fn impersonation_is_sent() {
    let cluster = Cluster::start();
    let user =
        json!({ "token": ADMIN_TOKEN, "as": "developer", "as-groups": ["a", "b"], "as-user-extra": { "a/b": ["c"] } });
    let (_home, app) = App::on(&[("as", cluster.entry(), user)]);
    assert!(app.blocked(&app.start("as", "nodes")).message.contains("User \"developer\" cannot list"));
}

mod quick {
    use super::*;

    #[test]
    fn a_login_that_a_single_read_or_a_host_starts_is_listed_and_can_be_cancelled() {
        let server = ScriptedServer::pods(one_pod);
        let home = Home::default();
        home.write_config(&[("a", server.entry(), home.short_lived_login())]);
        home.write("wait", "");
        let app = App::open(&home);
        let core = (*app).clone();
        let client = app.client("a").unwrap().0;
        let read = app.runtime.spawn(async move { core.list_namespaces("a").await });
        let hosts = app.runtime.spawn(async move { client.apiserver_version().await });
        wait_equal(
            || json!(app.list_logins()),
            json!([{ "contexts": ["a"], "command": "plugin", "output": "Enter ABCD" }]),
        );
        assert!(app.drain().iter().any(|event| matches!(event, Event::LoginsChanged)));
        app.run(app.stop_context("a"));
        assert_eq!(app.run(read).unwrap().unwrap_err().code, ErrorCode::Stopped);
        assert!(app.run(hosts).unwrap().unwrap_err().to_string().contains("the login was cancelled"));
        assert_eq!((app.list_logins(), runs(&home)), (vec![], 1));
    }

    #[test]
    fn a_prompt_without_a_line_end_is_shown_and_half_a_secret_is_not() {
        let home = Home::default();
        let steps = ["'Password: '", "'got hunter'", "'2-hunter2'", "' for me: '"];
        let script = steps
            .iter()
            .enumerate()
            .map(|(step, text)| format!("printf {text} >&2; until [ -e {step} ]; do sleep 0.02; done\n"));
        let mut user = plugin(&home, &script.collect::<String>());
        user["exec"]["env"] = json!([{ "name": "API_KEY", "value": "hunter2-hunter2" }]);
        home.write_config(&[("a", ScriptedServer::start(|_| Ok(())).entry(), user)]);
        let app = App::open(&home);
        let id = app.start("a", "pods");
        for (step, shown) in
            ["Password:", "Password: got", "Password: got •••", "Password: got ••• for me:"].into_iter().enumerate()
        {
            wait_equal(|| app.info(&id).status.login.map(|login| login.output), Some(shown.to_owned()));
            home.write(&step.to_string(), "");
        }
    }

    #[test]
    fn a_waiting_login_is_shown_and_dies_with_its_children() {
        let home = Home::default();
        home.write_config(&[(
            "a",
            ScriptedServer::start(|_| Ok(())).entry(),
            plugin(&home, "sleep 600 & echo $$ $! > pids; echo 'Enter code ABCD' >&2; wait"),
        )]);
        let family =
            || home.read("pids").split_whitespace().map(|pid| is_running(pid.parse().unwrap())).collect::<Vec<_>>();
        let waiting = |app: &App| {
            let ids = app.start_many("a", 2);
            for id in &ids {
                wait_equal(
                    || json!(app.info(id).status.login),
                    json!({ "command": "plugin", "output": "Enter code ABCD" }),
                );
            }
            ids
        };
        let app = App::open(&home);
        let ids = waiting(&app);
        app.run(app.stop_watcher(&ids[0]));
        assert_eq!(family(), [true, true]);
        app.run(app.stop_watcher(&ids[1]));
        wait_equal(family, [false, false]);
        waiting(&app);
        app.run(app.shutdown());
        wait_equal(family, [false, false]);
        assert_eq!(runs(&home), 2);

        let app = App::with(options(&home).login_timeout(Duration::from_secs(1)));
        assert!(app.blocked(&app.start("a", "pods")).message.contains("did not finish in 1 s\nEnter code ABCD"));
        wait_equal(family, [false, false]);
    }

    #[test]
    fn a_browser_that_the_plugin_opened_neither_holds_it_up_nor_is_killed() {
        let server = ScriptedServer::pods(one_pod);
        let home = Home::default();
        home.write_config(&[("a", server.entry(), plugin(&home, "sleep 100 & echo $! > browser"))]);
        answer(&home, token("any"));
        App::open(&home).live("a", "pods");
        let browser = home.read("browser").trim().parse().unwrap();
        assert!(is_running(browser));
        signal(browser, "KILL");
    }

    #[test]
    fn a_cancelled_login_is_asked_to_end_before_it_is_killed_and_its_browser_lives() {
        let home = Home::default();
        home.write_script("firefox", "echo $$ > browser; sleep 100");
        home.write_script("stubborn", "trap 'echo TERM > heard' TERM; echo $$ > helper; while :; do sleep 0.05; done");
        home.write_config(&[("a", offline("a").1, plugin(&home, "./firefox & ./stubborn 2> /dev/null"))]);
        let app = App::open(&home);
        app.start("a", "pods");
        let [browser, helper] =
            ["browser", "helper"].map(|name| wait_for(name, || home.read(name).trim().parse().ok()));
        app.run(app.stop_context("a"));
        wait_equal(|| home.read("heard"), "TERM\n");
        app.run(app.shutdown());
        wait_equal(|| (is_running(helper), is_running(browser), children(browser).len()), (false, true, 1));
        signal(children(browser)[0].0, "KILL");
    }

    #[test]
    fn plugins_are_found_on_the_login_shells_path() {
        if let Some(options) = in_child() {
            let app = App::with(options);
            app.live("found", "pods");
            let missing = app.blocked(&app.start("missing", "pods")).message;
            return assert_eq!(
                missing,
                "the login plugin no-such-plugin was not found, or is not executable\nGet it from your admin."
            );
        }
        let server = ScriptedServer::pods(one_pod);
        let home = Home::default();
        home.write_script("tools/cloud-login", "helper");
        home.write_script("tools/helper", "cat \"$HOME/answer\"");
        home.write(".profile", "echo Welcome; PATH=$HOME/tools:$PATH; export PATH");
        answer(&home, token("any"));
        let user = |command| json!({ "exec": { "apiVersion": V1, "command": command, "interactiveMode": "Never", "installHint": "Get it from your admin." } });
        home.write_config(&[
            ("found", server.entry(), user("cloud-login")),
            ("missing", server.entry(), user("no-such-plugin")),
        ]);
        passes(
            child(&home, "")
                .env_remove("TERM")
                .env("PATH", "/usr/bin:/bin")
                .env("SHELL", "/bin/sh")
                .env("HOME", home.path("")),
        );
    }

    #[test]
    fn plain_http_gets_no_credentials() {
        let server = ScriptedServer::pods(one_pod);
        // As a proxy, the relay keeps the head of each connection's first request.
        let plain = Relay::start(Protocol::HttpProxy, server.port());
        let entry = json!({ "server": plain.url("http").trim_start_matches("http://") });
        let (_home, app) = App::on(&[("plain", entry, token(ADMIN_TOKEN))]);
        app.start("plain", "pods");
        let head = wait_for("a request", || plain.proxy_handshakes().pop());
        assert!(head.starts_with("GET /api ") && head.contains("kubetend/") && !head.contains(ADMIN_TOKEN), "{head}");
    }
}
