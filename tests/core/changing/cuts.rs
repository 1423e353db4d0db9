//! A change whose answer is lost.

use std::{
    sync::atomic::{AtomicBool, Ordering::Relaxed},
    time::Duration,
};

use super::*;

#[test]
fn a_change_that_was_made_is_found_after_a_cut_and_not_sent_again() {
    let setup = Setup::new();
    let relay =
        Relay::over(NetworkLink { round_trip: Duration::from_millis(800), bytes_per_second: None }, setup.cluster.port);
    let (_home, app) = App::on(&[("far", setup.cluster.entry_at(&relay.url("https")), token(SECOND_TOKEN))]);
    let preview = app.preview("far", on("setImage", "deploy", "web", json!({ "images": { "app": "web:2" } }))).unwrap();
    let image = || setup.get(WEB)["spec"]["template"]["spec"]["containers"][0]["image"].take();
    let record = std::thread::scope(|scope| {
        let commit = scope.spawn(|| app.commit(&preview));
        while image() != "web:2" {
            assert!(!commit.is_finished());
        }
        relay.cut();
        setup.cluster.api.patch(WEB, json!({ "spec": { "replicas": 7 } }));
        commit.join().unwrap().unwrap()
    });
    assert_eq!((record.state, setup.changes_sent()), (ChangeState::Made, 1));
    app.undo(&record).unwrap();
    assert_eq!((image(), setup.get(WEB)["spec"]["replicas"].take()), (json!("images.invalid/web:1.42.0"), json!(7)));
}

/// A proxy that answers the first write with 504, and does not pass it on.
fn drops_first_write(api: Api) -> ScriptedServer {
    let is_first = AtomicBool::new(true);
    ScriptedServer::start(move |exchange| {
        if exchange.is_change() && is_first.swap(false, Relaxed) {
            return exchange.reply(504, "", b"");
        }
        exchange.forward(&api)
    })
}

#[test]
fn a_lost_write_is_not_credited_with_what_its_retry_made() {
    let setup = Setup::new();
    let proxy = drops_first_write(setup.cluster.api.clone());
    let (_home, app) = App::on(&[("lab", proxy.entry(), token("any"))]);
    assert_eq!(code(app.commit(&app.preview("lab", scale(5)).unwrap())), Some(ErrorCode::OutcomeUnknown));
    app.make("lab", scale(5));
    let states: Vec<_> = app.list_changes().iter().map(|record| record.state).collect();
    assert_eq!(states, [ChangeState::Made, ChangeState::Failed]);
}

#[test]
fn a_drain_goes_on_once_its_unanswered_cordon_is_found_to_be_made() {
    let setup = Setup::new();
    let api = setup.cluster.api.clone();
    api.create(json!({ "apiVersion": "v1", "kind": "Node", "metadata": { "name": "one" } }));
    let mut pod = bare_pod("shop", "on-one");
    pod["spec"]["nodeName"] = "one".into();
    pod["spec"]["terminationGracePeriodSeconds"] = 0.into();
    api.create(pod);
    let proxy = drops_first_write(api);
    let (_home, app) = App::on(&[("lab", proxy.entry(), token("any"))]);
    let preview = app.preview("lab", on("drain", "nodes", "one", json!({ "force": true }))).unwrap();
    assert_eq!(code(app.commit(&preview)), Some(ErrorCode::OutcomeUnknown));
    let message = || app.list_changes().remove(0).progress.unwrap().message;
    wait_equal(message, "Checking whether the node was cordoned");
    assert!(app.list_changes()[0].objects[0].checking);

    // The write that the proxy held back arrives.
    setup.home.kubectl(r#"patch node/one --field-manager=kubetend --patch={"spec":{"unschedulable":true}}"#);
    wait_equal(message, "Drained");
    assert!(!setup.exists("/api/v1/namespaces/shop/pods/on-one"));
}

/// A server with one pod, that answers dry runs, and does `on_write` in place of any other write.
fn losing(on_write: fn(&mut Exchange) -> std::io::Result<()>) -> (ScriptedServer, Home, App, Preview) {
    let script = ScriptedServer::pods(move |exchange| {
        let mut pod = bare_pod("shop", "web");
        (pod["metadata"]["uid"], pod["metadata"]["resourceVersion"]) = ("u".into(), "1".into());
        match (exchange.query("fieldManager"), exchange.query("dryRun")) {
            (Some(_), None) => return on_write(exchange),
            (Some(_), Some(_)) => pod["spec"]["containers"][0]["image"] = "web:2".into(),
            _ => {}
        }
        exchange.json(200, &pod)
    });
    let (home, app) = App::on(&[("lab", script.entry(), token("any"))]);
    let preview = app.preview("lab", on("setImage", "pods", "web", json!({ "images": { "app": "web:2" } }))).unwrap();
    (script, home, app, preview)
}

fn writes(script: &ScriptedServer) -> usize {
    script.requests("fieldManager").len() - script.requests("dryRun").len()
}

#[test]
fn a_change_that_was_lost_on_the_way_is_unknown_until_its_deadline_and_is_not_sent_again() {
    let cut = |_: &mut Exchange| Err(std::io::ErrorKind::ConnectionReset.into());
    let gateway = |exchange: &mut Exchange| exchange.reply(504, "retry-after: 1\r\n", b"");
    let mut lost = Vec::new();
    for on_write in [cut as fn(&mut Exchange) -> _, gateway] {
        let (script, home, app, preview) = losing(on_write);
        let error = app.commit(&preview).unwrap_err();
        assert_eq!(error.code, ErrorCode::OutcomeUnknown, "{error}");
        lost.push((script, home, app));
    }
    for (script, _home, app) in lost {
        wait_equal(|| app.list_changes()[0].state, ChangeState::Failed);
        assert!(app.list_changes()[0].error.as_ref().unwrap().message.ends_with("The change was not made"));
        assert_eq!(writes(&script), 1);
    }
}

mod quick {
    use super::*;

    #[test]
    fn a_stop_with_a_request_under_way_leaves_the_outcome_unknown() {
        let (script, _home, app, preview) = losing(|exchange| exchange.hang());
        let error = std::thread::scope(|scope| {
            let commit = scope.spawn(|| app.commit(&preview));
            wait_equal(|| writes(&script), 1);
            assert_eq!(app.list_connections()[0].description, "set the image of Pod shop/web to web:2");
            app.run(app.stop_context("lab"));
            commit.join().unwrap().unwrap_err()
        });
        assert_eq!((error.code, app.list_changes()[0].state), (ErrorCode::OutcomeUnknown, ChangeState::Unknown));
        assert_eq!(app.list_connections(), []);
    }

    #[test]
    fn no_reply_causes_a_panic() {
        for reply in [
            json!(null),
            json!([]),
            json!({ "metadata": 7 }),
            json!({ "metadata": {}, "spec": "x", "items": [7] }),
            json!({ "metadata": { "uid": 1 }, "spec": { "containers": [null, 7] } }),
        ] {
            let script = ScriptedServer::pods(move |exchange| exchange.json(200, &reply));
            let (_home, app) = App::on(&[("lab", script.entry(), token("any"))]);
            let changes = [
                on("setImage", "pods", "web", json!({ "images": { "*": "a" } })),
                on("delete", "pods", "web", json!({})),
                apply(bare_pod("shop", "web")),
            ];
            for change in changes {
                let outcome = app
                    .preview("lab", change)
                    .and_then(|preview| app.commit(&preview))
                    .and_then(|record| app.undo(&record));
                assert_ne!(code(outcome), Some(ErrorCode::Internal));
            }
            assert!(!app.history_text().contains("internal error"), "{}", app.history_text());
        }
    }
}
