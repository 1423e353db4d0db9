//! An app that the desktop has started takes what the shell's files set.

use kubetend_core::*;
use kubetend_testkit::*;

use crate::{app::*, logins::V1};

/// The calling test again, in a process that the desktop has started.
fn from_the_desktop(home: &Home) -> std::process::Command {
    let mut app = child(home, "");
    for name in ["TERM", "KUBECONFIG", "AWS_PROFILE", "HTTPS_PROXY", "https_proxy", "NO_PROXY", "no_proxy"] {
        app.env_remove(name);
    }
    app.env("SHELL", "/bin/sh").env("HOME", home.path(""));
    app
}

#[test]
fn the_first_start_makes_no_connection_before_the_shell_has_answered() {
    if let Some(home) = std::env::var_os("KUBETEND_TEST_HOME").map(std::path::PathBuf::from) {
        let app = App::with(Options::new(home.join("state")).shell_environment(true));
        app.start("default", "pods");
        let watcher = app.start("work", "pods");
        app.run(app.wait_for_shell());
        assert_eq!(app.names(), ["work"]);
        app.reaches(&watcher, WatcherState::Live);
        assert!(app.changes().iter().all(|it| it.status.error.is_none()), "{}", app.history_text());
        return;
    }
    let unwanted = ScriptedServer::pods(one_pod);
    let server = ScriptedServer::pods(one_pod);
    let proxy = Relay::start(Protocol::HttpProxy, server.port());
    let home = Home::default();
    let mut entry = server.entry();
    entry["server"] = "https://cluster.invalid".into();
    let work = ("work", entry, token("team"));
    home.write(".kube/config", Home::config_text(&[("default", unwanted.entry(), token("other")), work.clone()]));
    home.write("work.yaml", Home::config_text(&[work]));
    // A slow shell.
    home.write(".profile", format!("sleep 1\nexport KUBECONFIG=~/work.yaml HTTPS_PROXY={}", proxy.url("http")));
    passes(&mut from_the_desktop(&home));
    assert_eq!(unwanted.requests("").len(), 0);
}

#[test]
fn the_shells_kubeconfig_proxy_and_variables_apply_and_the_list_does_not_wait_for_it() {
    if let Some(home) = std::env::var_os("KUBETEND_TEST_HOME").map(std::path::PathBuf::from) {
        let app = App::with(Options::new(home.join("state")).shell_environment(true));
        // The shell is still waiting for this test.
        assert_eq!(app.names(), [std::env::var("AT_FIRST").unwrap()]);
        std::fs::write(home.join("go"), "").unwrap();
        wait_equal(|| app.names(), ["work"]);
        app.live("work", "pods");
        return wait_until("the answer to be kept", || {
            std::fs::read_to_string(home.join("state/settings.json")).is_ok()
        });
    }
    let server = ScriptedServer::pods(|exchange| match exchange.header("authorization") {
        Some("Bearer team") => one_pod(exchange),
        _ => exchange.json(401, &json!({})),
    });
    let home = Home::default();
    let proxy = Relay::start(Protocol::HttpProxy, server.port());
    let answer = json!({ "apiVersion": V1, "status": { "token": "%s" } });
    let plugin = home.write_script("plugin", &format!("printf '{answer}' \"$AWS_PROFILE\""));
    let mut entry = server.entry();
    entry["server"] = "https://cluster.invalid".into();
    let user = json!({ "exec": { "apiVersion": V1, "command": plugin, "interactiveMode": "Never" } });
    home.write("work.yaml", Home::config_text(&[("work", entry, user)]));
    home.write(".kube/config", Home::config_text(&[offline("default")]));
    let proxy_url = proxy.url("http").replace("//", "//me:hunter2@");
    home.write(
        ".profile",
        format!("until [ -e ~/go ]; do sleep 0.02; done; rm ~/go\nexport KUBECONFIG=~/work.yaml HTTPS_PROXY={proxy_url} AWS_PROFILE=team"),
    );
    // The second start goes by the first one's answer.
    for at_first in ["default", "work"] {
        passes(from_the_desktop(&home).env("AT_FIRST", at_first));
    }
    assert!(proxy.proxy_handshakes().len() >= 2 && !home.read("state/settings.json").contains("hunter2"));
}
