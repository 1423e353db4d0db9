//! An app that the desktop has started takes what the shell's files set.

use kubetend_core::*;
use kubetend_testkit::*;

use crate::{app::*, logins::V1};

#[test]
fn the_shells_kubeconfig_proxy_and_variables_apply_and_no_start_waits_for_it() {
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
    let server = Script::pods(|exchange| match exchange.header("authorization") {
        Some("Bearer team") => one_pod(exchange),
        _ => exchange.json(401, &json!({})),
    });
    let (home, proxy) = (Home::default(), Relay::start(Protocol::HttpProxy, server.port()));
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
        let mut app = child(&home, "");
        for name in ["TERM", "KUBECONFIG", "AWS_PROFILE", "HTTPS_PROXY", "https_proxy", "NO_PROXY", "no_proxy"] {
            app.env_remove(name);
        }
        passes(app.env("SHELL", "/bin/sh").env("HOME", home.path("")).env("AT_FIRST", at_first));
    }
    assert!(proxy.greetings().len() >= 2 && !home.read("state/settings.json").contains("hunter2"));
}
