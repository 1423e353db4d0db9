use kubetend_core::*;
use kubetend_testkit::{workloads::*, *};

use crate::app::*;

#[test]
fn a_slow_subscriber_gets_one_merged_batch_and_the_cache_answers_alone() {
    let cluster = Cluster::start();
    cluster.api.create(bare_pod("shop", "web"));
    cluster.api.create(bare_pod("shop", "doomed"));
    let (_home, app) = App::on(&[cluster.context("a")]);
    let mut subscription = app.subscribe(WatchRequest::new("a", "pods").namespace("shop"), "test").unwrap();
    let mut seen = ItemsByKey::new();
    app.follow(&mut subscription, &mut seen, is_live);
    let web = object(&seen["shop/web"]);
    assert_eq!(
        json!([web["kind"], web["apiVersion"], web["metadata"]["managedFields"], web["spec"]["nodeName"]]),
        json!(["Pod", "v1", null, NODES[0]])
    );

    cluster.api.create(bare_pod("default", "elsewhere"));
    cluster.api.create(bare_pod("shop", "fleeting"));
    for name in ["fleeting", "doomed"] {
        cluster.api.delete(&format!("/api/v1/namespaces/shop/pods/{name}"));
    }
    for round in 1..=50 {
        cluster.api.patch(
            "/api/v1/namespaces/shop/pods/web",
            json!({ "metadata": { "labels": { "round": round.to_string() } } }),
        );
    }
    let id = subscription.watcher_id();
    let lists = cluster.finished("LIST", "pods");
    wait_until("the last change", || {
        object(&app.get_cached(&id, "shop/web").unwrap().unwrap())["metadata"]["labels"]["round"] == "50"
    });
    let batch = app.run(subscription.next()).unwrap();
    assert_eq!((batch.reset, batch.upserted.len(), batch.deleted), (false, 1, vec!["shop/doomed".to_owned()]));
    assert_eq!(
        (app.keys(&id), app.get_cached(&id, "shop/none").unwrap().is_none()),
        (vec!["shop/web".to_owned()], true)
    );
    assert_eq!(cluster.finished("LIST", "pods"), lists);
    assert!(app.info(&id).activity.iter().sum::<u32>() >= 53);
}

#[test]
fn every_kind_that_discovery_offers_goes_live_in_both_shapes() {
    let cluster = Cluster::start();
    create_backups(&cluster.api, &[("nightly", "Completed", "1Gi")]);
    let service = json!({ "namespace": "default", "name": "absent" });
    let spec = json!({ "group": "broken.invalid", "version": "v1", "groupPriorityMinimum": 1, "versionPriority": 1, "insecureSkipTLSVerify": true, "service": service });
    cluster.api.create(json!({ "apiVersion": "apiregistration.k8s.io/v1", "kind": "APIService", "metadata": { "name": "v1.broken.invalid" }, "spec": spec }));
    let (home, app) = App::on(&[cluster.context("a")]);
    let list = wait_for("the broken group", || {
        app.run(app.list_kinds("a", true)).ok().filter(|list| list.broken_groups == ["broken.invalid"])
    });
    for resource in ["things.broken.invalid", "things.v1.broken.invalid"] {
        let id = app.start_watcher(WatchRequest::new("a", resource)).unwrap().id;
        let error = wait_for("its error", || app.info(&id).last_error);
        assert_eq!(error.message, "the API group broken.invalid is not responding");
    }
    app.run(app.stop_all());
    let mut ours: Vec<_> = list.kinds.iter().map(|kind| kind.resource.clone()).collect();
    ours.sort();
    let theirs = home.kubectl_command().args(["api-resources", "--verbs=list", "-o", "name"]).output().unwrap().stdout;
    let mut theirs: Vec<_> = str::from_utf8(&theirs).unwrap().lines().collect();
    theirs.sort();
    assert_eq!(ours, theirs);
    // Listing this one makes the server call the default ports of a scheduler and a controller manager.
    for resource in ours.iter().map(String::as_str).filter(|resource| *resource != "componentstatuses").chain([
        "Deploy",
        "bk",
        "Backup.demo.invalid",
    ]) {
        for shape in [Shape::Objects, Shape::Table] {
            let id = app.start_watcher(WatchRequest::new("a", resource).shape(shape)).unwrap().id;
            assert_eq!(app.reaches(&id, WatcherState::Live).last_error, None, "{resource}");
        }
        app.run(app.stop_all());
    }
    wait_until("no watch", || cluster.open_watches().iter().all(|(resource, _)| resource == "backups"));
}

mod quick {
    use super::*;

    #[test]
    fn a_large_snapshot_comes_in_bounded_batches() {
        let server =
            ScriptedServer::pods(
                |exchange| if exchange.is_watch() { exchange.quiet_watch() } else { table_page(exchange, 5000) },
            );
        let (_home, app) = App::on(&[("a", server.entry(), json!({}))]);
        let request = WatchRequest::new("a", "pods").shape(Shape::Table);
        app.reaches(&app.start_watcher(request.clone()).unwrap().id, WatcherState::Live);
        let mut subscription = app.subscribe(request, "test").unwrap();
        let mut next = || app.run(subscription.next()).map(|batch| (batch.reset, batch.upserted.len(), batch.more));
        assert_eq!([next(), next()], [Some((true, 2000, true)), Some((false, 2000, true))]);
        app.run(app.stop_all());
        assert_eq!([next(), next()], [Some((true, 0, false)), None]);
    }
}
