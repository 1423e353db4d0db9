//! How long a stop by hand holds, and what it leaves running.

use kubetend_core::*;
use kubetend_testkit::{workloads::*, *};

use crate::app::*;

const USER: Option<StopReason> = Some(StopReason::User);

fn pods(core: &Kubetend, context: &str) -> View {
    let sources = ["default", "shop"].map(|namespace| ViewSource::new(context, Some(namespace)));
    core.open_view("pods", sources.into(), ViewQuery::default(), "test").unwrap()
}

/// Waits until each source is live (`None`), or has stopped for this reason.
#[track_caller]
fn shows(app: &App, view: &View, expected: [Option<StopReason>; 2]) -> Frame {
    let fits = |(source, reason): (&SourceStatus, Option<StopReason>)| match reason {
        None => source.status.state == WatcherState::Live,
        reason => source.status.stop_reason == reason,
    };
    view.set_query(ViewQuery::default());
    std::iter::repeat_with(|| app.run(view.next())).find(|frame| frame.sources.iter().zip(expected).all(fits)).unwrap()
}

#[test]
fn a_view_that_is_opened_again_stays_stopped_and_an_explicit_request_starts() {
    let cluster = Cluster::start();
    let (_home, app) = App::on(&[cluster.context("a")]);
    let window = app.keep_stopped();
    let first = pods(&window, "a");
    let id = shows(&app, &first, [None, None]).sources[1].watcher.clone().unwrap();
    app.run(app.stop_watcher(&id));
    let second = pods(&window, "a");
    shows(&app, &second, [None, USER]);
    wait_equal(|| cluster.watches("pods"), 1);
    assert_eq!(app.list_contexts().stopped, [""; 0]);

    let explicit = pods(&app, "a");
    shows(&app, &explicit, [None, None]);
    wait_equal(|| cluster.watches("pods"), 2);
    shows(&app, &pods(&window, "a"), [None, USER]);

    second.resume(Some("a"));
    shows(&app, &first, [None, None]);
    shows(&app, &pods(&window, "a"), [None, None]);
}

#[test]
fn a_stopped_context_stays_so_through_a_rename_and_a_removal() {
    let cluster = Cluster::start();
    let (home, app) = App::on(&[cluster.context("a"), cluster.context("other")]);
    let window = app.keep_stopped();
    let explicit = pods(&app, "a");
    shows(&app, &explicit, [None, None]);
    app.run(app.stop_all());
    assert_eq!(app.list_contexts().stopped, ["a"], "a context without a connection was not chosen");

    home.kubectl("config rename-context a b");
    wait_equal(|| app.list_contexts().stopped, ["b"]);
    let config = home.read("config");
    home.kubectl("config delete-context b");
    wait_equal(|| app.names(), ["other"]);
    let view = pods(&window, "b");
    shows(&app, &view, [Some(StopReason::ContextRemoved); 2]);
    home.write("config", config);
    shows(&app, &view, [USER, USER]);
    let mut nodes = window.subscribe(WatchRequest::new("b", "nodes"), "test").unwrap();
    assert_eq!(app.run(nodes.next()).unwrap().status.stop_reason, USER);
    wait_until("no watch", || cluster.open_watches().is_empty());

    nodes.resumer().unwrap()();
    app.follow(&mut nodes, &mut ItemsByKey::new(), is_live);
    shows(&app, &view, [None, None]);
    wait_equal(|| json!(cluster.open_watches()), json!({ "nodes": 1, "pods": 2 }));
}

#[test]
fn stopping_one_watcher_of_an_insight_leaves_the_others_also_for_a_limited_role() {
    let cluster = Cluster::start();
    cluster.api.create(bare_pod("shop", "web"));
    let (_home, app) = App::on(&[cluster.context("a"), ("dev", cluster.entry(), json!({ "token": DEVELOPER_TOKEN }))]);
    for context in ["a", "dev"] {
        let question = json!({ "about": "problems", "sources": [{ "context": context, "namespace": "shop" }] });
        let open = || app.keep_stopped().open_insight(serde_json::from_value(question.clone()).unwrap(), &[], "test");
        let loaded = |insight: &Insight, stopped: &[&str]| {
            let fits = |frame: &InsightFrame| {
                let sources = frame.sources.iter().filter(|source| source.status.state == WatcherState::Stopped);
                !frame.is_loading && sources.map(|source| &*source.resource).eq(stopped.iter().copied())
            };
            std::iter::repeat_with(|| app.run(insight.next())).find(fits).unwrap().sources
        };
        let first = open().unwrap();
        let before = loaded(&first, &[]);
        let pods = before.iter().find(|source| source.resource == "pods").unwrap();
        let watches = cluster.watches("pods");
        app.run(app.stop_watcher(pods.watcher.as_ref().unwrap()));
        loaded(&first, &["pods"]);
        drop(first);

        let second = open().unwrap();
        let others = |sources: &[InsightSource]| -> Vec<_> {
            sources.iter().filter(|source| source.resource != "pods").map(|source| source.watcher.clone()).collect()
        };
        assert_eq!(others(&loaded(&second, &["pods"])), others(&before));
        wait_equal(|| cluster.watches("pods"), watches - 1);
        app.resume_context(context);
        loaded(&second, &[]);
        wait_equal(|| cluster.watches("pods"), watches);
    }
}

mod quick {
    use super::*;

    #[test]
    fn no_view_that_opens_during_a_stop_outlives_it() {
        let server = ScriptedServer::pods(|exchange| exchange.quiet_watch());
        let (_home, app) = App::on(&[("a", server.entry(), json!({}))]);
        let window = app.keep_stopped();
        for _ in 0..100 {
            app.resume_context("a");
            std::thread::scope(|threads| {
                let opening = threads.spawn(|| [(); 20].map(|()| pods(&window, "a")));
                app.run(app.stop_context("a"));
                let _views = opening.join().unwrap();
                assert_eq!(app.list_watchers(), []);
            });
        }
    }
}
