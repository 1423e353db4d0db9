use kubetend_testkit::{workloads::running_pod, *};

use crate::*;

#[test]
fn removing_a_context_closes_its_watches_and_the_window_says_so() {
    let cluster = Cluster::start();
    let (home, window) = on_cluster(&cluster, &[]);
    assert_eq!(cluster.watches("pods"), 1, "only the current context may be contacted");
    window.tick("staging");
    window.sees("header li", "staging Live");
    cluster.api.create(running_pod("shop", "web"));
    wait_equal(|| column(&window, 1), ["prod", "staging"]);
    window.sees("footer", "2 open connections");
    assert_eq!(cluster.watches("pods"), 2);
    window.run("window.heard = []; await listen('contexts-changed', (event) => heard.push(event.payload))");

    let before = home.read("config");
    let removed = window.watchers().remove(1);
    home.kubectl("config delete-context staging");
    window.sees(".notice", "staging was removed from the kubeconfig. 1 watcher stopped.");
    window.sees(".banner", "staging was removed from the kubeconfig");
    assert_eq!(
        window.run("return heard.map(({ added, removed, changed }) => [added, removed, changed])"),
        json!([[[], ["staging"], []]])
    );
    assert_eq!(window.invoke("list_cached", json!({ "id": removed["id"] })).unwrap_err()["code"], "notFound");
    assert_eq!(column(&window, 1), ["prod"]);
    wait_equal(|| (cluster.watches("pods"), cluster.finished("WATCH", "pods")), (1, 1));
    window.check_screen("removed");

    home.write("config", before);
    wait_equal(|| column(&window, 1), ["prod", "staging"]);
    assert_eq!(window.texts(".notice"), [""; 0]);
    home.kubectl("config use-context staging");
    window.sees("nav [role=option]", "staging current");
    home.kubectl(&format!("config set-credentials staging --token={SECOND_TOKEN}"));
    wait_equal(|| (cluster.watches("pods"), cluster.finished("WATCH", "pods")), (2, 2));
    window.press(&["w"]);
    window.click("[role=tab]", "Timeline");
    window.sees(".timeline li", "config changed: credentials of staging; 1 watcher restarted");
    window.check_screen("timeline");

    window.quit();
    wait_until("no watch", || cluster.open_watches().is_empty());
}

#[test]
fn a_stopped_view_stays_stopped_until_it_is_resumed() {
    let cluster = Cluster::start();
    cluster.api.create(running_pod("shop", "web"));
    let (home, window) = on_cluster(&cluster, &[]);
    let id = window.watchers()[0]["id"].clone();
    window.click("footer button", "1 open connection");
    window.click("button", "Stop pods of prod");
    window.sees(".banner", "You stopped this view of prod");
    wait_equal(|| cluster.watches("pods"), 0);
    for id in [id, "unknown".into()] {
        assert_eq!(window.invoke("stop_watcher", json!({ "id": id })), Ok(json!({ "stopped": 0 })));
    }
    // None of these may start it again.
    window.fill("[name=filter]", "web");
    home.kubectl(&format!("config set-credentials prod --token={SECOND_TOKEN}"));
    home.kubectl("config rename-context prod renamed");
    window.sees("nav [role=option]", "renamed");
    window.sees(".banner", "You stopped this view of renamed");
    window.sees("footer", "0 open connections");
    assert_eq!(
        (window.texts(ROWS).len(), window.watchers().len(), cluster.watches("pods"), cluster.finished("WATCH", "pods")),
        (0, 0, 0, 1)
    );
    window.check_screen("stopped");
    window.click("button", "Resume");
    window.sees(ROWS, "web");
    window.sees("header li", "renamed Live");
}

#[test]
fn reloads_leave_no_subscription() {
    let cluster = Cluster::start();
    let (_home, window) = on_cluster(&cluster, &["--idle-period", "2"]);
    for round in 0..20 {
        // Each page has a subscription open, and another in flight as it goes.
        window.run(&format!(
            "void call('subscribe', {{ id: 'late-{round}', request: {{ context: 'prod', resource: 'services' }} }})"
        ));
        window.reload();
        window.sees("header li", "prod Live");
    }
    wait_equal(
        || {
            window
                .watchers()
                .iter()
                .map(|watcher| json!([watcher["resource"], watcher["subscribers"]]))
                .collect::<Json>()
        },
        json!([["pods", 1]]),
    );
    wait_equal(|| json!(cluster.open_watches()), json!({ "pods": 1 }));
}

#[test]
fn the_fixed_commands_keep_their_shapes_and_give_clear_errors() {
    let cluster = Cluster::start();
    cluster.api.create(running_pod("shop", "web"));
    let (home, window) = on_cluster(&cluster, &[]);
    let pick = |value: &Json, keys: &str| {
        keys.split(' ')
            .map(|key| value.get(key).unwrap_or_else(|| panic!("no {key} in {value}")).clone())
            .collect::<Json>()
    };
    let list = window.invoke("list_contexts", json!({})).unwrap();
    assert_eq!(pick(&list, "currentContext problems"), json!(["prod", []]));
    assert_eq!(
        pick(&list["contexts"][0], "id name cluster user namespace server source"),
        json!(["prod", "prod", "prod", "prod", "", cluster.api.url, home.config()])
    );

    let request = json!({ "context": "staging", "resource": "pods", "namespace": "shop", "labelSelector": "!x" });
    let ids = window.run(&format!("return [...new Set(await Promise.all(Array.from({{ length: 100 }}, async () => (await call('start_watcher', {request})).id)))]"));
    wait_equal(
        || pick(&window.watchers()[1], "id context resource namespace state objects subscribers shape"),
        json!([ids[0], "staging", "pods", "shop", "live", 1, 0, "objects"]),
    );
    assert_eq!((ids.as_array().unwrap().len(), cluster.watches("pods")), (1, 2));
    assert!(window.watchers()[1]["bytes"].as_u64().unwrap() > 0);

    let error = window.invoke("start_watcher", json!({ "context": "nope", "resource": "pods" })).unwrap_err();
    assert_eq!(error, json!({ "code": "unknownContext", "message": "there is no context \"nope\"" }));
    for (command, args) in [
        ("start_watcher", json!({ "context": 7 })),
        ("stop_watcher", json!({})),
        ("edit", json!({ "edit": { "action": "?" } })),
    ] {
        assert_eq!(window.invoke(command, args).unwrap_err()["code"], "invalidArgument");
    }
    home.write("config", "contexts: [\n");
    window.sees("footer", "1 kubeconfig problem: line 2");
    assert_eq!((window.texts(ROWS).len(), cluster.watches("pods"), cluster.finished("WATCH", "pods")), (1, 2, 0));
    assert_eq!(window.invoke("stop_context", json!({ "context": "staging" })), Ok(json!({ "stopped": 1 })));
    assert_eq!(window.invoke("stop_all", json!({})), Ok(json!({ "stopped": 1 })));
    wait_equal(|| cluster.watches("pods"), 0);
}

#[test]
fn without_a_kubeconfig_it_says_where_it_looked_and_picks_one_up() {
    let cluster = Cluster::start();
    let home = Home::default();
    let window = open(&home, &[]);
    window.sees(".empty", "No kubeconfig found");
    window.sees(".empty code", home.config().to_str().unwrap());
    window.check_screen("no-kubeconfig");
    home.write_config(&[cluster.context("prod")]);
    window.sees(".empty", "Choose a context");
    assert_eq!(window.watchers().len(), 0);
    window.click("button", "Open prod");
    window.sees("[aria-label=Workloads]", "Pods 0");
}
