//! Which windows get which events.

use kubetend_testkit::*;

use crate::{host, probe};

/// What each window has heard, once it has heard all that was sent before.
fn heard(window: &Window) -> Json {
    window.run(
        "const { invoke, transformCallback } = window.__TAURI_INTERNALS__;
        const reports = {};
        return new Promise(async (done) => {
            const take = ({ payload }) => Object.keys(Object.assign(reports, payload)).length === 4 && done(reports);
            await invoke('plugin:event|listen', { event: 'heard', target: { kind: 'Any' }, handler: transformCallback(take) });
            await invoke('plugin:event|emit', { event: 'report' });
        });",
    )
}

fn names(heard: &Json) -> Vec<&str> {
    heard.as_object().unwrap().keys().map(String::as_str).collect()
}

#[test]
fn a_window_gets_an_event_only_if_it_may_call_the_matching_list_command() {
    let cluster = Cluster::start();
    let home = Home::default();
    let command = home.write_script("ask", "echo 'enter ABCD-1234' >&2; exec tail -f /dev/null");
    let exec = json!({ "apiVersion": "client.authentication.k8s.io/v1beta1", "command": command });
    home.write_config(&[cluster.context("a"), ("slow", cluster.entry(), json!({ "exec": exec }))]);
    let window = Window::open(host(), &home, &[]);
    window.sees("#pods", "live");
    for label in ["guest", "trusted", "changer", "lister"] {
        assert_eq!(probe(&window, label, "listener.html"), "listening");
    }

    window.run(
        "await call('start_watcher', { context: 'slow', resource: 'pods' });
        await call('open_logs', { id: 'log', sources: [{ context: 'slow', selector: 'app' }] });
        void (async () => { for (;;) await call('poll', { id: 'log' }); })();",
    );
    wait_until("the device code", || heard(&window)["trusted"].to_string().contains("ABCD-1234"));
    home.kubectl("config delete-context slow");
    wait_until("the removal", || names(&heard(&window)["lister"]).contains(&"contexts-changed"));
    assert_eq!(probe(&window, "changer-2", "changer.html").as_str().unwrap().split(' ').next(), Some("ok"));
    wait_until("the change", || heard(&window)["changer"] != json!({}));

    let heard = heard(&window);
    let sorted = |label: &str| {
        let mut names = names(&heard[label]);
        names.sort_unstable();
        names.join(" ")
    };
    assert_eq!(heard["guest"], json!({}));
    assert_eq!(sorted("changer"), "changes-changed");
    assert_eq!(sorted("lister"), "config-changed contexts-changed");
    assert_eq!(
        sorted("trusted"),
        "config-changed connections-changed contexts-changed logins-changed watcher-changed watcher-stopped"
    );
    // Once for each of the two listeners that are left, and with the ended log only for who may list it.
    let ended = |label: &str| -> Vec<_> {
        let changes = heard[label]["contexts-changed"].as_array().unwrap();
        changes.iter().map(|change| change["ended"].as_array().unwrap().len()).collect()
    };
    assert_eq!(ended("trusted"), [1, 1]);
    assert_eq!(ended("lister"), [0, 0]);
}
