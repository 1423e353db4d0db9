//! Refusals that pass, and ones that leave another way.

use kubetend_core::*;
use kubetend_testkit::{workloads::*, *};

use crate::app::*;

#[test]
fn a_role_without_watch_gets_rows_and_objects_by_polling() {
    let cluster = Cluster::start();
    cluster.api.create(bare_pod("shop", "web"));
    let (_home, app) = App::on(&[("a", cluster.entry(), token(LISTER_TOKEN))]);
    let pods = || WatchRequest::new("a", "pods").namespace("shop");
    let ids = [pods().shape(Shape::Table), pods().field_selector("metadata.name=web")]
        .map(|request| app.start_watcher(request).unwrap().id);
    for id in &ids {
        let info = app.reaches(id, WatcherState::Live);
        assert_eq!((info.status.poll_interval, info.objects, info.last_error), (Some(10_000), 1, None));
    }
    cluster.api.delete("/api/v1/namespaces/shop/pods/web");
    for id in &ids {
        wait_equal(|| app.keys(id).len(), 0);
    }
    assert_eq!(cluster.watches("pods"), 0);
}

#[test]
fn watchers_keep_their_rows_through_a_restart_of_the_server_and_a_moment_without_their_role() {
    let mut cluster = Cluster::dedicated();
    cluster.api.create(bare_pod("shop", "web"));
    let relay = Relay::start(Protocol::Plain, cluster.port);
    let (_home, app) = App::on(&[("a", cluster.entry_at(&relay.url("https")), token(READER_TOKEN))]);
    let request = |number| WatchRequest::new("a", "pods").label_selector(format!("!absent-{number}"));
    let ids: Vec<_> = (0..20).map(|number| app.start_watcher(request(number)).unwrap().id).collect();
    app.all_reach(&ids, WatcherState::Live);
    app.drain();
    cluster.kill_server();
    cluster.start_server();
    for id in &ids {
        wait_until("the reconnect", || app.info(id).reconnects > 0);
    }
    app.all_reach(&ids, WatcherState::Live);

    let role = "/apis/rbac.authorization.k8s.io/v1/clusterroles/reader";
    let rules = cluster.api.get(role)["rules"].clone();
    cluster.api.patch(role, json!({ "rules": [] }));
    wait_until("the refusal", || app.run(app.list_namespaces("a")).is_err());
    relay.cut();
    for id in &ids {
        wait_equal(|| app.info(id).last_error.unwrap().code, ErrorCode::Forbidden);
    }
    cluster.api.patch(role, json!({ "rules": rules }));
    wait_equal(|| cluster.watches("pods"), 20);
    for change in app.changes() {
        let is_marked = change.status.state == WatcherState::Live || change.status.stale_since.is_some();
        assert!(change.objects == 1 && is_marked, "{change:?}");
    }
}

#[test]
fn a_crd_that_moves_to_a_new_version_is_followed_there() {
    let cluster = Cluster::start();
    create_backups(&cluster.api, &[("nightly", "Completed", "1Gi")]);
    let (_home, app) = App::on(&[cluster.context("a")]);
    let id = app.live("a", "backups.demo.invalid");
    let mut versions = [0, 1].map(|_| backup_definition()["spec"]["versions"][0].clone());
    (versions[0]["served"], versions[0]["storage"], versions[1]["name"]) = (false.into(), false.into(), "v2".into());
    let definition = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions/backups.demo.invalid";
    cluster.api.patch(definition, json!({ "spec": { "versions": versions } }));
    let version = || app.get_cached(&id, "shop/nightly").unwrap().map(|item| object(&item)["apiVersion"].clone());
    wait_equal(version, Some("demo.invalid/v2".into()));
    app.reaches(&id, WatcherState::Live);
    assert!(app.changes().iter().all(|change| change.status.state != WatcherState::Blocked));
}

#[test]
fn secrets_are_listed_in_pages_no_larger_than_kubectls() {
    let cluster = Cluster::audited();
    for number in 0..210 {
        cluster.api.create(secret("shop", &format!("secret-{number}"), json!({})));
    }
    let (_home, app) = App::on(&[cluster.context("a")]);
    let id = app.start_watcher(WatchRequest::new("a", "secrets").shape(Shape::Table)).unwrap().id;
    assert_eq!(app.reaches(&id, WatcherState::Live).objects, 210);
    wait_equal(|| cluster.audit().pages.iter().filter_map(|page| page.limit()).collect::<Vec<_>>(), [200, 500]);
}
