//! The lifecycle rules, judged by the API server's own count of watches.

use std::{thread, time::Duration};

use kubetend_core::*;
use kubetend_testkit::{workloads::bare_pod, *};

use crate::app::*;

#[test]
fn removing_a_context_stops_its_watchers_and_no_others() {
    let cluster = Cluster::start();
    cluster.api.create(bare_pod("shop", "web"));
    let relay = Relay::start(Protocol::Plain, cluster.port);
    let (home, app) = App::on(&[cluster.context("kept"), through("gone", &cluster, &relay)]);
    assert_eq!(relay.proxy_handshakes().len(), 0);
    let kept = app.live("kept", "pods");
    let gone = app.live("gone", "pods");
    app.live("gone", "deployments.apps");
    let mut subscription = app.subscribe(WatchRequest::new("gone", "pods"), "test").unwrap();
    let mut seen = ItemsByKey::new();
    app.follow(&mut subscription, &mut seen, is_live);
    assert_eq!((subscription.watcher_id(), seen.len(), cluster.watches("pods")), (gone.clone(), 1, 2));

    home.kubectl("config delete-context gone");
    let change = app.next_change();
    assert_eq!(
        json!([change.added, change.removed, change.changed, change.stopped]),
        json!([[], ["gone"], [], { "gone": 2 }])
    );
    assert_eq!(app.list_watchers().len(), 1);
    assert_eq!(app.list_cached(&gone).unwrap_err().code, ErrorCode::NotFound);
    let last = app.follow(&mut subscription, &mut seen, |_, _| true);
    assert_eq!((last.status.stop_reason, seen.len()), (Some(StopReason::ContextRemoved), 0));
    assert!(app.run(subscription.next()).is_none());
    wait_equal(
        || (json!(cluster.open_watches()), relay.open(), cluster.finished("WATCH", "pods")),
        (json!({ "pods": 1 }), 0, 1),
    );
    assert_eq!(app.info(&kept).reconnects, 0);
    assert!(app.history_text().contains("config changed: gone removed; 2 watchers stopped"));
    let entry = app.history().into_iter().find(|it| it.message.contains("gone removed")).unwrap();
    assert_eq!(entry.context.as_deref(), Some("gone"));
}

#[test]
fn only_what_a_connection_depends_on_restarts_it() {
    let cluster = Cluster::start();
    cluster.api.create(bare_pod("shop", "web"));
    let relay = Relay::start(Protocol::Plain, cluster.port);
    let (home, app) = App::on(&[cluster.context("other"), through("prod", &cluster, &relay)]);
    app.live("other", "pods");
    let mut subscription = app.subscribe(WatchRequest::new("prod", "pods"), "test").unwrap();
    let mut seen = ItemsByKey::new();
    app.follow(&mut subscription, &mut seen, is_live);
    let id = subscription.watcher_id();

    home.kubectl("config use-context prod");
    home.write("config", format!("# a comment\n{}", home.read("config")));
    home.kubectl("config set-context prod --namespace=shop");
    assert_eq!(app.next_change().changed, ["prod"]);
    assert_eq!((app.list_contexts().current_context, relay.proxy_handshakes().len()), ("prod".into(), 1));

    home.kubectl(&format!("config set-credentials prod --token={SECOND_TOKEN}"));
    let restarting = |events: Vec<Event>| {
        events.into_iter().find_map(|event| match event {
            Event::WatcherChanged(info) if info.status.state == WatcherState::Starting => Some(info),
            _ => None,
        })
    };
    let info = wait_for("the restart", || restarting(app.drain()));
    assert_eq!((&info.id, info.objects, info.subscribers, info.status.stale_since.is_some()), (&id, 1, 1, true));
    app.reaches(&id, WatcherState::Live);
    wait_equal(|| (cluster.watches("pods"), cluster.finished("WATCH", "pods")), (2, 1));
    assert!(app.history_text().contains("config changed: credentials of prod; 1 watcher restarted"));
    cluster.api.create(bare_pod("shop", "after"));
    app.follow(&mut subscription, &mut seen, |seen, _| seen.len() == 2);

    app.drain();
    home.kubectl(&format!("config set-cluster prod --server={}", cluster.api.url));
    assert_eq!(wait_for("the restart", || restarting(app.drain())).objects, 0);
    wait_equal(|| app.keys(&id).len(), 2);
    home.kubectl("config set-credentials prod --token=revoked");
    assert_eq!((app.blocked(&id).code, app.keys(&id).len()), (ErrorCode::Unauthorized, 0));
}

#[test]
fn stops_are_idempotent_and_races_leave_the_right_number() {
    let cluster = Cluster::start();
    let both = [cluster.context("a"), cluster.context("b")];
    let (home, app) = App::on(&both);
    let mut ids: Vec<_> = thread::scope(|scope| {
        let starts: Vec<_> = (0..100).map(|_| scope.spawn(|| app.start("a", "pods"))).collect();
        starts.into_iter().map(|start| start.join().unwrap()).collect()
    });
    ids.dedup();
    app.reaches(&ids[0], WatcherState::Live);
    assert_eq!((ids.len(), cluster.watches("pods"), cluster.finished("WATCH", "pods")), (1, 1, 0));
    assert_eq!([&*ids[0], &ids[0], "999", "", "é"].map(|id| app.run(app.stop_watcher(id))), [1, 0, 0, 0, 0]);
    wait_equal(|| cluster.watches("pods"), 0);

    for round in 0..40 {
        let id = if round % 2 == 0 { app.live("a", "pods") } else { app.start("a", "pods") };
        app.run(async { tokio::join!(app.stop_watcher(&id), async { app.start("a", "pods") }) });
    }
    let last = app.live("a", "pods");
    wait_equal(|| (cluster.watches("pods"), app.list_watchers().len()), (1, 1));
    assert_eq!(app.run(app.stop_watcher(&last)), 1);

    for _ in 0..10 {
        home.write_config(&both[..1]);
        for space in (0..20).cycle() {
            match app.start_watcher(WatchRequest::new("b", "pods").namespace(format!("space-{space}"))) {
                Ok(_) => thread::yield_now(),
                Err(error) if error.code == ErrorCode::UnknownContext => break,
                Err(error) => panic!("{error}"),
            }
        }
        assert_eq!(app.list_watchers(), []);
        home.write_config(&both);
        wait_equal(|| app.names().len(), 2);
    }
    wait_equal(|| cluster.watches("pods"), 0);
}

#[test]
fn an_unwanted_watcher_stops_after_the_idle_period_and_a_pinned_one_at_shutdown() {
    let cluster = Cluster::start();
    let home = Home::default();
    home.write_config(&[cluster.context("a")]);
    let app = App::with(options(&home).idle_period(Duration::from_secs(1)));
    let subscribe = |resource| app.subscribe(WatchRequest::new("a", resource), "test").unwrap();
    app.live("a", "pods");
    drop(subscribe("pods"));
    let revisited = subscribe("services").watcher_id();
    let mut held = subscribe("services");
    let idle = subscribe("configmaps").watcher_id();
    assert!(app.info(&idle).idle_stop_at.is_some());
    wait_equal(|| (json!(cluster.open_watches()), app.list_watchers().len()), (json!({ "pods": 1, "services": 1 }), 2));
    assert_eq!((held.watcher_id(), app.info(&revisited).idle_stop_at), (revisited, None));
    let is_idle_stop =
        |event: &Event| matches!(event, Event::WatcherStopped(it) if it.id == idle && it.reason == StopReason::Idle);
    wait_until("the idle stop's event", || app.drain().iter().any(is_idle_stop));
    app.run(app.shutdown());
    let last = std::iter::from_fn(|| app.run(held.next())).last().unwrap();
    assert_eq!(last.status.stop_reason, Some(StopReason::Shutdown));
    wait_until("no watch", || cluster.open_watches().is_empty());
    assert_eq!(app.start_watcher(WatchRequest::new("a", "pods")).unwrap_err().code, ErrorCode::Stopped);
}

#[test]
fn bad_requests_get_clear_errors_and_disturb_nothing() {
    let cluster = Cluster::start();
    let closed = ScriptedServer::start(|_| Ok(())).entry();
    let (_home, app) = App::on(&[cluster.context("a"), ("dead", closed, json!({}))]);
    let sound = app.live("a", "pods");
    let refusal = |request| app.start_watcher(request).unwrap_err();
    assert_eq!(refusal(WatchRequest::new("nope", "pods")).message, "there is no context \"nope\"");
    let pods = || WatchRequest::new("a", "pods");
    for request in [
        WatchRequest::new("a", ""),
        WatchRequest::new("a", "pods/log"),
        pods().namespace("../x"),
        pods().namespace("a?b"),
    ] {
        assert_eq!(refusal(request).code, ErrorCode::InvalidArgument);
    }
    assert_eq!(app.blocked(&app.start("a", "unicorns")).message, "the cluster has no resource \"unicorns\"");
    assert_eq!(
        app.blocked(&app.start_watcher(pods().label_selector("a b&watch=1")).unwrap().id).code,
        ErrorCode::InvalidArgument
    );
    let dead = app.reaches(&app.start("dead", "pods"), WatcherState::Retrying).status.error.unwrap();
    assert!(dead.code == ErrorCode::Unreachable && dead.message.starts_with("cannot reach 127.0.0.1:"), "{dead:?}");
    assert_eq!(
        (app.info(&sound).status.state, cluster.watches("pods"), cluster.finished("WATCH", "pods")),
        (WatcherState::Live, 1, 0)
    );
    assert_eq!(app.run(app.stop_all()), 4);

    for space in 0..500 {
        app.start_watcher(WatchRequest::new("dead", "pods").namespace(format!("n{space}"))).unwrap();
    }
    assert_eq!(refusal(pods()).code, ErrorCode::LimitExceeded);
}

#[test]
fn a_rename_that_uncovers_a_context_of_the_same_name_is_a_rename() {
    let servers = [ScriptedServer::pods(one_pod), ScriptedServer::pods(one_pod)];
    let home = Home::default();
    let files = [0, 1].map(|number| {
        let mut config: Json =
            serde_json::from_str(&Home::config_text(&[(&format!("own-{number}"), servers[number].entry(), json!({}))]))
                .unwrap();
        config["contexts"][0]["name"] = "default".into();
        home.write(&format!("config-{number}"), config.to_string())
    });
    let rename = |from, to| {
        let mut kubectl = home.kubectl_command();
        kubectl.env("KUBECONFIG", std::env::join_paths(&files).unwrap()).args(["config", "rename-context", from, to]);
        assert!(kubectl.output().unwrap().status.success());
    };
    let app = App::with(options(&home).kubeconfigs(&files));
    let colours =
        || json!(app.list_contexts().contexts.iter().map(|it| (&it.name, it.mark.colour)).collect::<Vec<_>>());
    app.run(app.set_mark("default", serde_json::from_value(json!({ "colour": "purple" })).unwrap())).unwrap();
    let mut subscription = app.subscribe(WatchRequest::new("default", "pods"), "test").unwrap();
    let mut seen = ItemsByKey::new();
    app.follow(&mut subscription, &mut seen, is_live);
    let before = home.read("config-0");

    rename("default", "first");
    let change = app.next_change();
    assert_eq!(
        json!([change.added, change.removed, change.changed, change.renamed, change.repointed, change.stopped]),
        json!([["first"], [], ["default"], [{ "from": "default", "to": "first" }], [], { "default": 1 }])
    );
    let last = app.follow(&mut subscription, &mut seen, |_, _| true).status;
    assert_eq!((last.stop_reason, last.renamed_to), (Some(StopReason::ContextRemoved), Some("first".into())));
    assert_eq!((colours(), servers[1].requests("").len()), (json!([["default", null], ["first", "purple"]]), 0));

    home.write("config-0", before);
    let change = app.next_change();
    assert_eq!(json!([change.renamed, change.repointed]), json!([[{ "from": "first", "to": "default" }], ["default"]]));
    assert_eq!(colours(), json!([["default", "purple"]]));
}

#[test]
fn a_watcher_that_new_tls_settings_cut_off_keeps_stale_rows() {
    let cluster = Cluster::start();
    cluster.api.create(bare_pod("shop", "web"));
    let (home, app) = App::on(&[cluster.context("a")]);
    let id = app.live("a", "pods");
    home.kubectl("config set-cluster a --tls-server-name=other.invalid");
    let is_waiting =
        |info: &WatcherInfo| info.status.state == WatcherState::Retrying && info.status.next_retry_at.is_some();
    let info = wait_for("a retry", || Some(app.info(&id)).filter(is_waiting));
    assert_eq!((info.objects, info.status.error.unwrap().code), (1, ErrorCode::Unreachable));
    assert!(info.status.stale_since.is_some() && info.last_error.is_some());
}
