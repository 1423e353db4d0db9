//! The connections that a context's watchers share, as a relay and the server see them.

use std::time::Duration;

use kubetend_core::*;
use kubetend_testkit::{workloads::*, *};

use crate::app::*;

const KINDS: [&str; 5] = ["pods", "services", "configmaps", "deployments.apps", "events"];

fn config_maps(cluster: &Cluster, amount: usize, text: impl Fn() -> String) {
    for number in 0..amount {
        cluster.api.create(workloads::config_map("shop", &format!("map-{number}"), json!({ "text": text() })));
    }
}

#[test]
fn one_socket_carries_every_watch_log_and_read_and_closes_with_its_last_user() {
    let cluster = Cluster::start();
    let kubelet = Kubelet::start(&cluster.api);
    let relay = Relay::start(Protocol::Plain, cluster.port);
    cluster.api.create(pod("shop", "web", 0, Health::Running));
    let (_home, app) = App::on(&[through("a", &cluster, &relay)]);
    let _logs = app.logs(LogRequest::new([LogSource::target("a", "shop", pod_name("web", 0))]));
    let log = app.list_connections().pop().unwrap().id;
    let ids = KINDS.map(|kind| app.start("a", kind));
    app.all_reach(&ids, WatcherState::Live);
    app.run(app.list_namespaces("a")).unwrap();
    wait_equal(|| (cluster.open_watches().len(), kubelet.streams()), (5, 1));

    assert_eq!(app.run(app.stop_connection(&log)), 1);
    for id in &ids[..4] {
        assert_eq!(app.run(app.stop_watcher(id)), 1);
    }
    wait_equal(|| (json!(cluster.open_watches()), kubelet.streams()), (json!({ "events": 1 }), 0));
    assert_eq!((relay.open(), relay.proxy_handshakes().len(), app.info(&ids[4]).last_error), (1, 1, None));
    app.run(app.stop_watcher(&ids[4]));
    wait_equal(|| relay.open(), 0);
}

#[test]
fn a_restart_takes_a_new_connection_unless_others_are_on_it() {
    let cluster = Cluster::start();
    let relay = Relay::start(Protocol::Plain, cluster.port);
    let (_home, app) = App::on(&[through("a", &cluster, &relay)]);
    let ids = ["pods", "services"].map(|kind| app.live("a", kind));
    app.restart_watcher(&ids[0]);
    app.all_reach(&ids, WatcherState::Live);
    assert_eq!(relay.proxy_handshakes().len(), 1);
    app.restart_context("a");
    app.all_reach(&ids, WatcherState::Live);
    wait_equal(|| (relay.proxy_handshakes().len(), relay.open()), (2, 1));
}

#[test]
fn another_connection_opens_at_the_servers_stream_limit_and_closes_when_it_is_spare() {
    let cluster = Cluster::with_flags("--http2-max-streams-per-connection=10");
    let relay = Relay::start(Protocol::Plain, cluster.port);
    let (_home, app) = App::on(&[through("a", &cluster, &relay)]);
    let ids = app.start_many("a", 25);
    app.all_reach(&ids, WatcherState::Live);
    assert_eq!((cluster.watches("pods"), relay.proxy_handshakes().len()), (25, 3));
    assert!(app.list_watchers().iter().all(|watcher| watcher.last_error.is_none()));
    for id in &ids[1..] {
        assert_eq!(app.run(app.stop_watcher(id)), 1);
    }
    wait_equal(|| (cluster.watches("pods"), relay.open()), (1, 1));
}

#[test]
fn over_http_1_each_watch_has_a_socket_and_resumes() {
    let cluster = Cluster::audited();
    cluster.api.create(bare_pod("shop", "web"));
    let nginx = Nginx::start(&cluster, "", "");
    let relay = Relay::start(Protocol::Plain, nginx.port);
    let (_home, app) = App::on(&[through("a", &cluster, &relay)]);
    let ids = KINDS.map(|kind| app.live("a", kind));
    wait_equal(|| (cluster.open_watches().len(), relay.open()), (5, 5));
    relay.cut();
    cluster.api.create(bare_pod("shop", "new"));
    wait_equal(|| app.keys(&ids[0]), ["shop/new", "shop/web"]);
    app.all_reach(&ids, WatcherState::Live);
    assert_eq!(pages(&cluster, "pods"), 1);
    app.run(app.stop_watcher(&ids[0]));
    wait_equal(|| (cluster.open_watches().len(), relay.open()), (4, 4));
}

#[test]
fn a_small_list_waits_for_little_of_a_large_one() {
    let cluster = Cluster::start();
    config_maps(&cluster, 30, || std::iter::repeat_with(fastrand::alphanumeric).take(500_000).collect());
    let relay = Relay::over(
        NetworkLink { round_trip: Duration::from_millis(20), bytes_per_second: Some(500_000) },
        cluster.port,
    );
    let (_home, app) = App::on(&[through("a", &cluster, &relay)]);
    let large = app.start("a", "configmaps");
    wait_until("the large list to flow", || relay.bytes_relayed() > 1_000_000);
    let before = relay.bytes_relayed();
    app.run(app.list_namespaces("a")).unwrap();
    let meanwhile = relay.bytes_relayed() - before;
    assert!(meanwhile < 1_000_000, "{meanwhile} bytes went first");
    assert_eq!((app.info(&large).objects, relay.proxy_handshakes().len()), (0, 1));
}

#[test]
fn a_far_server_on_loopback_is_asked_for_gzip_unless_the_kubeconfig_forbids_it() {
    let cluster = Cluster::start();
    config_maps(&cluster, 4, || "x".repeat(500_000));
    for (forbidden, bytes) in [(false, 0..200_000), (true, 2_000_000..3_000_000)] {
        let relay =
            Relay::over(NetworkLink { round_trip: Duration::from_millis(30), bytes_per_second: None }, cluster.port);
        let mut context = through("a", &cluster, &relay);
        context.1["disable-compression"] = forbidden.into();
        let (_home, app) = App::on(&[context]);
        let map = app.get_cached(&app.live("a", "configmaps"), "shop/map-3").unwrap().unwrap();
        assert_eq!(object(&map)["data"]["text"].as_str().unwrap().len(), 500_000);
        assert!(bytes.contains(&relay.bytes_relayed()), "{} bytes", relay.bytes_relayed());
    }
}

#[test]
fn discovery_that_has_not_changed_is_not_fetched_again() {
    let cluster = Cluster::start();
    let relay = Relay::start(Protocol::Plain, cluster.port);
    let (_home, app) = App::on(&[through("a", &cluster, &relay)]);
    app.live("a", "pods");
    let first = app.run(app.list_kinds("a", true)).unwrap();
    let before = relay.bytes_relayed();
    assert_eq!(app.run(app.list_kinds("a", true)).unwrap(), first);
    assert!((1..2000).contains(&(relay.bytes_relayed() - before)), "{} bytes", relay.bytes_relayed() - before);
}

#[test]
fn a_black_hole_costs_one_attempt_for_all_its_watchers_and_slows_no_other_context() {
    let cluster = Cluster::start();
    let hole = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let relay = Relay::start(Protocol::Plain, hole.local_addr().unwrap().port());
    let (_home, app) = App::on(&[through("dead", &cluster, &relay), cluster.context("sound")]);
    let ids = app.start_many("dead", 10);
    app.live("sound", "pods");
    assert!(ids.iter().all(|id| app.info(id).last_error.is_none()), "the sound one was not the first to know");
    for id in &ids {
        wait_equal(|| app.info(id).last_error.map(|error| error.code), Some(ErrorCode::Timeout));
    }
    // The second is the retry.
    assert!(relay.proxy_handshakes().len() <= 2, "{} attempts", relay.proxy_handshakes().len());
}

#[test]
fn idle_watchers_give_way_at_the_limit() {
    let (_home, app) = App::on(&[("a", ScriptedServer::start(|_| Ok(())).entry(), json!({}))]);
    let subscribe = |space: usize| app.subscribe(WatchRequest::new("a", "pods").namespace(format!("n{space}")), "test");
    for space in 0..500 {
        drop(subscribe(space).unwrap());
    }
    let _wanted: Vec<_> = (500..600).map(|space| subscribe(space).unwrap()).collect();
    let watchers = app.list_watchers();
    assert_eq!((watchers.len(), watchers[0].request.namespace.as_deref()), (500, Some("n100")));
}

#[test]
fn with_256_descriptors_a_hundred_contexts_work_and_a_removal_is_seen() {
    if let Some(options) = in_child() {
        let app = App::with(options.idle_period(Duration::from_secs(600)));
        let names = app.names();
        let visit = |space: &str| {
            let subscribe = |name| app.subscribe(WatchRequest::new(name, "pods").namespace(space), "test").unwrap();
            let subscriptions: Vec<_> = names.iter().map(subscribe).collect();
            app.all_reach(&subscriptions.iter().map(Subscription::watcher_id).collect::<Vec<_>>(), WatcherState::Live);
        };
        for space in ["one", "two", "three"] {
            visit(space);
        }
        // These are all wanted, and over HTTP/1.1 they do not fit.
        for name in &names {
            app.start_many(name, 3);
        }
        let is_settled = |watcher: &WatcherInfo| watcher.status.state != WatcherState::Starting;
        wait_until("every attempt", || app.list_watchers().iter().all(is_settled));
        std::fs::write(&app.list_contexts().sources[0].path, "contexts: []").unwrap();
        return wait_equal(|| app.list_watchers().len(), 0);
    }
    let cluster = Cluster::start();
    let http1 = ScriptedServer::pods(one_pod);
    let home = Home::default();
    let names: Vec<_> = (0..100).map(|number| format!("context-{number}")).collect();
    for entry in [cluster.entry(), http1.entry()] {
        home.write_config(&names.iter().map(|name| (&**name, entry.clone(), token(ADMIN_TOKEN))).collect::<Vec<_>>());
        passes(&mut child(&home, "ulimit -n 256"));
    }
}
