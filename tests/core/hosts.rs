//! What a Rust host does beside the watchers: its own client and tasks, and how it holds the core.

use std::{
    future::pending,
    pin::pin,
    task::{Context, Waker},
};

use hyper_util::rt::TokioIo;
use k8s_openapi::api::core::v1::Pod;
use kubetend_core::*;
use kubetend_testkit::{workloads::bare_pod, *};
use tokio::{io::AsyncReadExt, sync::oneshot};

use crate::app::*;

/// Execs into `shop/web`, which then prints a dot now and then.
async fn exec(client: kube::Client) -> TokioIo<hyper::upgrade::Upgraded> {
    let request = hyper::Request::post("/api/v1/namespaces/shop/pods/web/exec?command=sh&stdout=true")
        .header("connection", "Upgrade")
        .header("upgrade", "SPDY/3.1");
    let response = client.send(request.body(Vec::new().into()).unwrap()).await.unwrap();
    let mut socket = TokioIo::new(hyper::upgrade::on(response).await.unwrap());
    assert_eq!(socket.read_u8().await.unwrap(), b'.');
    socket
}

/// Starts a task that hands out its client and then waits for ever. The receiver ends with its future.
fn task(app: &App, context: &str) -> (String, kube::Client, oneshot::Receiver<()>) {
    let ((hand, client), (alive, dropped)) = (oneshot::channel(), oneshot::channel::<()>());
    let work = |client| async move {
        let _alive = (alive, hand.send(client));
        pending().await
    };
    (app.spawn_task(context, "sync", work).unwrap(), app.run(client).unwrap(), dropped)
}

#[test]
fn a_hosts_client_and_token_end_with_the_context() {
    let cluster = Cluster::start();
    let (home, app) = App::on(&[cluster.context("a")]);
    for edit in [&*format!("config set-credentials a --token={SECOND_TOKEN}"), "config delete-context a"] {
        let (client, cancelled) = app.client("a").unwrap();
        let pods = kube::Api::<Pod>::default_namespaced(client);
        let pod = serde_json::from_value(bare_pod("default", &format!("pod-{}", edit.len()))).unwrap();
        let version = app.run(pods.create(&Default::default(), &pod)).unwrap().metadata.resource_version.unwrap();
        let _watch = app.run(pods.watch(&Default::default(), &version)).unwrap();
        assert_eq!((cluster.watches("pods"), cancelled.is_cancelled()), (1, false));
        home.kubectl(edit);
        app.run(cancelled.cancelled());
        wait_equal(|| cluster.watches("pods"), 0);
        assert!(app.run(pods.list(&Default::default())).is_err());
    }
}

#[test]
fn an_upgraded_socket_outlives_its_client_and_not_its_context_even_if_nobody_reads_it() {
    let (cluster, _kubelet) = with_a_pod();
    let (home, app) = App::on(&[cluster.context("removed"), cluster.context("kept")]);
    let mut sockets = ["removed", "kept"].map(|context| app.run(exec(app.client(context).unwrap().0)));
    app.run(app.stop_all());
    app.run(sockets[0].read_exact(&mut [0; 20])).unwrap();
    assert_eq!(cluster.open_streams(), 2);
    home.kubectl("config delete-context removed");
    wait_equal(|| cluster.open_streams(), 1);
    app.run(app.shutdown());
    wait_equal(|| cluster.open_streams(), 0);
    for socket in &mut sockets {
        let error = app.run(socket.read_to_end(&mut Vec::new())).unwrap_err();
        assert_eq!(error.to_string(), "the context was removed or changed");
    }
}

#[test]
fn a_task_is_listed_beside_the_watchers_and_stopped_by_hand_with_all_its_sockets() {
    let (cluster, _kubelet) = with_a_pod();
    let (_home, app) = App::on(&[cluster.context("a")]);
    let watcher = app.live("a", "pods");
    let _logs = app.logs(LogRequest::new([LogSource::target("a", "shop", "web")]));
    let log = app.list_connections().pop().unwrap().id;
    let (id, client, mut dropped) = task(&app, "a");
    let _socket = app.run(exec(client.clone()));
    let listed = || {
        app.list_connections()
            .iter()
            .map(|it| json!([it.id, it.kind, it.context, it.state, it.description]))
            .collect::<Json>()
    };
    let expected = json!([
        [watcher, "watch", "a", "live", "pods"],
        [log, "log", "a", "live", "of pod/web in shop"],
        [id, "task", "a", "live", "sync"],
    ]);
    wait_equal(listed, expected);
    assert_eq!((app.list_watchers().len(), app.run(app.stop_watcher(&id)), app.restart_context("a")), (1, 0, 2));

    assert_eq!([&log, &id, &id].map(|id| app.run(app.stop_connection(id))), [1, 1, 0]);
    assert_eq!(dropped.try_recv(), Err(oneshot::error::TryRecvError::Closed));
    wait_equal(|| (cluster.open_streams(), cluster.watches("pods")), (0, 1));
    app.run(client.apiserver_version()).unwrap_err();
    task(&app, "a");
    assert_eq!((app.run(app.stop_context("a")), app.list_connections()), (2, vec![]));
}

#[test]
fn a_task_goes_on_with_new_credentials_and_stops_with_its_cluster() {
    let cluster = Cluster::start();
    let (home, app) = App::on(&[cluster.context("a"), cluster.context("b")]);
    let [(_, client, repointed), (_, _, removed)] = ["a", "b"].map(|context| task(&app, context));
    let pods = kube::Api::<Pod>::all(client);
    app.run(pods.list(&Default::default())).unwrap();
    home.kubectl(&format!("config set-credentials a --token={DEVELOPER_TOKEN}"));
    app.next_change();
    assert!(
        app.run(pods.list(&Default::default())).unwrap_err().to_string().contains("User \"developer\" cannot list")
    );
    assert_eq!(app.list_connections().len(), 2);

    let elsewhere = Relay::start(Protocol::Plain, cluster.port);
    home.kubectl(&format!("config set-cluster a --server={}", elsewhere.url("https")));
    home.kubectl("config delete-context b");
    assert!(app.run(repointed).is_err() && app.run(removed).is_err());
    app.run(pods.list(&Default::default())).unwrap_err();
    assert_eq!((app.list_connections(), elsewhere.proxy_handshakes().len()), (vec![], 0));
    assert!(app.history_text().contains("server of a; 0 watchers restarted, 1 task stopped"), "{}", app.history_text());
}

#[test]
fn a_task_that_ends_or_panics_leaves_the_registry() {
    let (_home, app) = App::on(&[offline("a")]);
    app.spawn_task("a", "quick", |_| async {}).unwrap();
    app.spawn_task("a", "faulty", |_| async { panic!("MARKER") }).unwrap();
    wait_equal(|| app.list_connections(), []);
    let history_text = app.history_text();
    assert!(
        history_text.contains("stopped the task quick: it has ended")
            && history_text.contains("failed while running faulty"),
        "{history_text}"
    );
    MarkedCredentials::assert_kept(&history_text);
    assert_eq!(app.spawn_task("b", "lost", |_| async {}).unwrap_err().code, ErrorCode::UnknownContext);
}

#[test]
fn dropping_the_last_clone_ends_subscriptions_and_watches() {
    let cluster = Cluster::start();
    let (home, app) = App::on(&[cluster.context("a")]);
    let core = Kubetend::new(options(&home), app.runtime.handle().clone());
    let mut subscription = core.subscribe(WatchRequest::new("a", "pods"), "test").unwrap();
    let mut seen = ItemsByKey::new();
    drop(core.clone());
    app.follow(&mut subscription, &mut seen, is_live);
    drop(core);
    assert_eq!(app.run(subscription.next()).unwrap().status.stop_reason, Some(StopReason::Shutdown));
    assert!(app.run(subscription.next()).is_none());
    wait_equal(|| cluster.watches("pods"), 0);
}

#[test]
fn a_read_that_is_held_unpolled_does_not_hold_up_a_stop() {
    let server = ScriptedServer::start(|exchange| exchange.hang());
    let (_home, app) = App::on(&[("a", server.entry(), json!({}))]);
    let mut read = pin!(app.list_kinds("a", false));
    assert!(read.as_mut().poll(&mut Context::from_waker(Waker::noop())).is_pending());
    wait_equal(|| server.requests("/api").len(), 1);
    app.run(app.stop_all());
    assert_eq!(app.run(read).unwrap_err().code, ErrorCode::Stopped);
}
